"""Options and output that several commands share."""

import argparse
import csv
import io
import json
import logging
import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, TextIO

import cohits
from cohits.cells import id_cell, printable, text_cell
from cohits.results import Recommendations
from cohits.scoring.registry import DEFAULT, METHODS

if TYPE_CHECKING:
    from cohits.site import Site

log = logging.getLogger("cohits")


def add_store_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("store")
    group.add_argument(
        "--store", help="a file, or a neo4j:// or bolt:// URI (default: $COHITS_STORE, or else cohits.db)"
    )
    group.add_argument("--database", help="the Neo4j database (default: $NEO4J_DATABASE)")
    group.add_argument("--label-prefix", help="put before every Neo4j label (default: $COHITS_LABEL_PREFIX)")
    group.add_argument("--max-views", type=int, metavar="N", help="newest views held in memory (default: 20 million)")


def open_site(args: argparse.Namespace, *, create: bool = False) -> "Site":
    return cohits.open(
        args.store,
        create=create,
        migrate=not getattr(args, "dry_run", False),
        database=args.database,
        label_prefix=args.label_prefix,
        max_views=args.max_views,
    )


def add_dry_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="say what would happen, and change nothing")


def add_k(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-k", type=int, default=10, help="the length of a list (default: 10)")


def add_method(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--method", choices=METHODS, metavar="NAME", help=f"{', '.join(METHODS)} (default: {DEFAULT})")


def add_list_arguments(parser: argparse.ArgumentParser) -> None:
    add_k(parser)
    parser.add_argument("--format", choices=("table", "json", "csv"), default="table")
    parser.add_argument("--explain", action="store_true", help="say why each article is on the list")
    parser.add_argument("--category", action="append", help="only this category; repeat for any of several")
    parser.add_argument("--max-age", metavar="AGE", help="only articles published within, say, 48h or 7d")
    parser.add_argument("--exclude", action="append", metavar="ID", help="leave this article out; repeatable")


def list_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("k", "explain", "category", "max_age", "exclude")}


def exact_output() -> TextIO:
    """Standard output for what programs read: in UTF-8, whatever the console's encoding."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    return sys.stdout


def print_json(value: Any) -> None:
    # JSON escapes the first block of control characters itself, but not those that `printable` would write as \x9b.
    text = json.dumps(value, ensure_ascii=False, indent=2, default=str)
    readable = printable(text) == text and (sys.stdout.encoding or "").lower() == "utf-8"
    print(text if readable else json.dumps(value, indent=2, default=str))


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Columns aligned by their width on screen. Only the last is never padded, so it can be long."""
    from rich.cells import cell_len

    lines = [[printable(" ".join(str(cell).split())) for cell in row] for row in [header, *rows] if row]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print(
            "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)).rstrip()
        )


def print_csv(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    guards = [id_cell if name.endswith("_id") else text_cell for name in header]
    writer = csv.writer(exact_output())
    writer.writerow(header)
    for row in rows:
        pairs = zip(guards, row, strict=True)
        writer.writerow([printable(guard(cell)) if isinstance(cell, str) else cell for guard, cell in pairs])


def print_list(items: Recommendations, form: str = "table") -> None:
    if items.unknown:
        log.warning("Passed over, since the store has no such article: %s", ", ".join(items.unknown))
    if items.basis != "history":
        what = {"trending": "what is trending", "popular": "the most read articles", "newest": "the newest articles"}
        log.info("This reader has no history to go by, so the list is %s", what[items.basis])
    if not items:
        log.info("The list is empty: no article is unread, passes the filters, and can be ranked by this method")
    if form == "json":
        print_json([asdict(item) for item in items])
    elif form == "csv":
        print_csv(
            ["rank", "article_id", "score", "title", "url", "basis", "reasons"],
            [
                [one.rank, one.article_id, one.score, one.title, one.url, one.basis, "; ".join(_reasons(one))]
                for one in items
            ],
        )
    else:
        rows = []
        for one in items:
            rows.append([one.rank, one.article_id, f"{one.score:.4g}", one.title])
            rows += [["", "", "", f"- {reason}"] for reason in _reasons(one)]
        print_table(["rank", "article", "score", "title"], rows)


def _reasons(item: Any) -> list[str]:
    return [reason.text for reason in item.reasons]
