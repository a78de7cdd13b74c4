import argparse
import os
from pathlib import Path

from cohits.cli.common import add_list_arguments, add_method, exact_output, list_options, log, open_site, print_list
from cohits.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("user", nargs="?", metavar="USER", help="a reader's id")
    parser.add_argument("--read", action="append", metavar="ID", help="an article just read; repeat, oldest first")
    add_method(parser)
    add_list_arguments(parser)
    parser.add_argument("--cypher", action="store_true", help="print, in place of the list, a query for its subgraph")
    parser.add_argument("--subgraph", type=Path, metavar="FILE", help="write the subgraph to a .graphml, .png or .svg")


def run(args: argparse.Namespace) -> None:
    if args.user is None and not args.read:
        raise InputError("name a reader, or the articles that a visitor has read with --read")
    from cohits.tasks.question import as_id

    options = list_options(args) | {"read": args.read, "method": args.method}
    with open_site(args) as site:
        if args.user and args.read and not site.store.read.articles_of([as_id(args.user)]):
            log.warning("The store has no views of that reader. If it is an article, give it its own --read")
        if args.cypher or args.subgraph:
            subgraph = site.subgraph(args.user, **{name: value for name, value in options.items() if name != "explain"})
            if args.subgraph:
                subgraph.write(args.subgraph)
                log.info("Wrote %s", args.subgraph)
            if args.cypher:
                exact_output().write(subgraph.cypher(args.label_prefix or os.environ.get("COHITS_LABEL_PREFIX") or ""))
                return
        print_list(site.recommend(args.user, **options), args.format)
