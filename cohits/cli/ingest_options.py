"""The options that say how input is read, for every command that ingests."""

import argparse
from pathlib import Path
from typing import Any

_NAMES = (
    "encoding",
    "timezone",
    "date_order",
    "sheet",
    "wide",
    "include",
    "exclude",
    "bad_rows",
    "key_file",
    "new_key",
    "dry_run",
)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading input").add_argument
    add("--dry-run", action="store_true", help="check the input, say what would happen, and change nothing")
    add(
        "--column",
        action="append",
        type=_field_and_column,
        metavar="FIELD=COLUMN",
        help="the column that holds a field, such as user_id=visitor; FIELD= uses none (repeatable)",
    )
    add(
        "--status",
        action="append",
        type=_value_and_meaning,
        metavar="VALUE=MEANING",
        help="what an article's status means, such as ready=withdrawn or visibility:members=published (repeatable)",
    )
    add("--bad-rows", type=Path, metavar="FILE", help="load the good rows, and write the bad ones to this CSV file")
    add("--encoding", metavar="NAME", help="of text files, such as cp932 (default: detected)")
    add("--timezone", metavar="ZONE", help="of times that name none, such as Asia/Tokyo (default: UTC)")
    add("--date-order", choices=["day-first", "month-first"], help="of dates such as 01/02/2024")
    add("--sheet", metavar="NAME", help="the sheet of a workbook (default: the one with the right columns)")
    add("--wide", action="store_true", help="views have one row a reader and one column an article")
    add("--include", action="append", metavar="PATTERN", help="keep only views of URLs such as '/news/*' (repeatable)")
    add("--exclude", action="append", metavar="PATTERN", help="leave out views of URLs such as '/tag/*' (repeatable)")
    add("--key-file", type=Path, metavar="FILE", help="the key that hashes the addresses in web logs")
    add("--new-key", action="store_true", help="the earlier key is lost: count every visitor as a new reader")


def options_from(args: argparse.Namespace) -> dict[str, Any]:
    """Keyword options for `site.ingest`: only those that were given."""
    given = {name: getattr(args, name) for name in _NAMES}
    given |= {"columns": dict(args.column or ()), "statuses": dict(args.status or ())}
    return {name: value for name, value in given.items() if value}


def _field_and_column(text: str) -> tuple[str, str]:
    field, equals, column = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not FIELD=COLUMN, such as user_id=visitor")
    return field.strip(), column


def _value_and_meaning(text: str) -> tuple[str, str]:
    value, equals, meaning = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not VALUE=published or VALUE=withdrawn")
    return value, meaning.strip().lower()
