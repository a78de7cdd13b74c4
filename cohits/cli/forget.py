import argparse

from cohits.cli.common import add_dry_run, open_site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("users", nargs="*", metavar="USER")
    parser.add_argument("--address", help="a visitor of the web server's log, by IP address")
    parser.add_argument("--key-file", metavar="FILE", help="the key that ingest used for addresses, if not the default")
    add_dry_run(parser)


def run(args: argparse.Namespace) -> None:
    with open_site(args) as site:
        deleted = site.forget(args.users, address=args.address, key_file=args.key_file, dry_run=args.dry_run)
    share = f"{deleted:,} of {len(args.users) + bool(args.address):,} readers"
    print(f"Would delete {share}" if args.dry_run else f"Deleted {share}. No load will bring any of them in.")
