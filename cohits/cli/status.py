"""`cohits status`"""

import argparse
from dataclasses import asdict
from datetime import datetime

from cohits.cli.common import log, open_site
from cohits.cli.output import add_format, print_json, print_table
from cohits.times import duration, in_words


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_format(parser)
    parser.add_argument("--max-list-age", metavar="TIME", help="exit 1 if a write has waited longer for a refresh")
    parser.add_argument("--max-view-age", metavar="TIME", help="exit 1 if the newest view is older")


def run(args: argparse.Namespace) -> int:
    with open_site(args) as site:
        status = site.status()
    problems = status.stale(max_list_age=args.max_list_age, max_view_age=args.max_view_age)
    values = {
        name: value.isoformat(timespec="seconds") if isinstance(value, datetime) else value
        for name, value in asdict(status).items()
    }
    values["retention"] = status.retention and in_words(duration(status.retention))
    if args.format == "json":
        print_json(values | {"stale": problems})
    else:
        if status.last_refresh and status.last_refresh_seconds is None:
            values["last_refresh_seconds"] = "still running, or killed"
        print_table([], [[name.replace("_", " "), _shown(value)] for name, value in values.items()])
    for problem in problems:
        log.error("cohits: stale: %s", problem)
    return 1 if problems else 0


def _shown(value: object) -> object:
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else value
