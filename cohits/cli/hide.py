import argparse

from cohits.cells import printable
from cohits.cli.common import add_dry_run, open_site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("articles", nargs="+", metavar="ARTICLE")
    parser.add_argument("--undo", action="store_true", help="show them again")
    add_dry_run(parser)


def run(args: argparse.Namespace) -> None:
    with open_site(args) as site:
        changed = site.hide(args.articles, undo=args.undo, dry_run=args.dry_run)
    if args.dry_run:
        print(printable(f"Would {'show again' if args.undo else 'hide'}: {', '.join(changed) or 'nothing'}"))
    else:
        print("No longer hidden; stored lists follow at the next refresh" if args.undo else "Hidden from every list")
