"""`cohits forget`"""

import argparse

from cohits.cli.common import open_site
from cohits.cli.flags import add_flags, parsed
from cohits.tasks.options import ForgetOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, ForgetOptions, positional="users")


def run(args: argparse.Namespace) -> None:
    options = parsed(args, ForgetOptions)
    with open_site(args) as site:
        deleted = site.forget(**options.given())
    share = f"{deleted:,} of {len(options.users) + bool(options.address):,} readers"
    print(f"Would delete {share}" if options.dry_run else f"Deleted {share}. No load will bring any of them in.")
