import argparse

from cohits.cli.common import add_dry_run, open_site
from cohits.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--from", dest="start", metavar="TIME", help="delete the views at or after this time")
    parser.add_argument("--to", dest="end", metavar="TIME", help="delete the views before this time")
    parser.add_argument("--retain", metavar="PERIOD", help="keep views for, say, 90d from now on; or 'forever'")
    add_dry_run(parser)


def run(args: argparse.Namespace) -> None:
    if bool(args.retain) == bool(args.start or args.end):
        raise InputError("give either --retain, or a range with --from, --to or both")
    with open_site(args) as site:
        if args.retain:
            views, readers = site.retain(args.retain, dry_run=args.dry_run)
        else:
            views, readers = site.remove_views(args.start, args.end, dry_run=args.dry_run)
    print(f"{'Would delete' if args.dry_run else 'Deleted'} {views:,} views, and {readers:,} readers left with none")
