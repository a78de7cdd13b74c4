"""`cohits hide`"""

import argparse

from cohits.cells import printable
from cohits.cli.common import open_site
from cohits.cli.flags import add_flags, parsed
from cohits.errors import InputError
from cohits.tasks.options import HideOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, HideOptions, positional="articles")


def run(args: argparse.Namespace) -> None:
    if "articles" not in args:
        raise InputError("name an article to hide")
    options = parsed(args, HideOptions)
    with open_site(args) as site:
        changed = site.hide(**options.given())
    if options.dry_run:
        print(printable(f"Would {'show again' if options.undo else 'hide'}: {', '.join(changed) or 'nothing'}"))
    else:
        print("No longer hidden; stored lists follow at the next refresh" if options.undo else "Hidden from every list")
