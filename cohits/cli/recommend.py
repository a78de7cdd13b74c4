import argparse

from cohits.cli.common import add_list_arguments, add_method, list_options, open_site, print_list
from cohits.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("user", nargs="?", metavar="USER", help="a reader's id")
    parser.add_argument("--read", action="append", metavar="ID", help="an article just read; repeat, oldest first")
    add_method(parser)
    add_list_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if args.user is None and not args.read:
        raise InputError("name a reader, or the articles that a visitor has read with --read")
    with open_site(args) as site:
        print_list(site.recommend(args.user, read=args.read, method=args.method, **list_options(args)), args.format)
