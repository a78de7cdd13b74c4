import argparse
from dataclasses import asdict, astuple

from cohits.cli.common import (
    add_list_arguments,
    list_options,
    open_site,
    print_csv,
    print_json,
    print_list,
    print_table,
)
from cohits.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("article", nargs="?", metavar="ARTICLE", help="an article's id")
    which.add_argument("--user", help="find readers like this one")
    parser.add_argument(
        "--by", choices=("blend", "text", "factors"), help="default: blend for articles, factors for readers"
    )
    add_list_arguments(parser)


def run(args: argparse.Namespace) -> None:
    with open_site(args) as site:
        if args.user is None:
            print_list(site.similar(args.article, by=args.by or "blend", **list_options(args)), args.format)
            return
        if args.explain or args.category or args.max_age or args.exclude:
            raise InputError("filters and --explain are for articles, not for --user")
        readers = site.similar_readers(args.user, k=args.k, by=args.by or "factors")
    if args.format == "json":
        print_json([asdict(one) for one in readers])
    else:
        show = print_csv if args.format == "csv" else print_table
        show(["rank", "user_id", "score"], [astuple(one) for one in readers])
