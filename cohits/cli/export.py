"""`cohits export`"""

import argparse
import sys

from cohits.cli.common import log, open_site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", metavar="FILE", help="a .jsonl or .jsonl.gz file (default: standard output)")


def run(args: argparse.Namespace) -> None:
    from cohits.graph.writing.settings import saved

    with open_site(args) as site:
        site.export(args.output or sys.stdout.buffer)
        if saved(site.store.read.metadata())["address_key"]:
            log.info("The backup lacks the key that hashes visitors' addresses: copy that apart")
