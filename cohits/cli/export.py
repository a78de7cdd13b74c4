import argparse
import sys

from cohits.cli.common import open_site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", metavar="FILE", help="a .jsonl or .jsonl.gz file (default: standard output)")


def run(args: argparse.Namespace) -> None:
    with open_site(args) as site:
        site.export(args.output or sys.stdout.buffer)
