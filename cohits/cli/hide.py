import argparse

from cohits.cli.common import open_site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("articles", nargs="+", metavar="ARTICLE")
    parser.add_argument("--undo", action="store_true", help="show them again")


def run(args: argparse.Namespace) -> None:
    with open_site(args) as site:
        site.hide(args.articles, undo=args.undo)
    print("No longer hidden; stored lists follow at the next refresh" if args.undo else "Hidden from every list")
