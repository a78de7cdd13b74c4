import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cohits.cli.common import log, open_site, print_json, print_table
from cohits.errors import InputError
from cohits.scoring.registry import METHODS

if TYPE_CHECKING:
    from cohits.evaluation.tables import Table


def whole_numbers(text: str) -> list[int]:
    return [int(one) for one in text.split(",")]


def shares(text: str) -> list[float]:
    return [float(one) for one in text.split(",")]


def number_or_all(text: str) -> int | None:
    return None if text == "all" else int(text)


# The fields of the protocols, which hold the defaults and refuse an option that is not theirs.
_OPTIONS: dict[str, tuple[Any, str, str]] = {
    "held_out": (float, "SHARE", "the share that is hidden"),
    "tuning_share": (float, "SHARE", "paper: the share of it to tune on; replay: the share of all views"),
    "readers": (number_or_all, "N", "paper, cold, new-articles: test readers"),
    "tuning_readers": (number_or_all, "N", "cold, new-articles: readers to tune on"),
    "min_articles": (int, "N", "paper: the fewest articles of a test reader"),
    "history_shares": (shares, "A,B", "paper: the shares of history shown"),
    "history": (number_or_all, "N", "cold: the articles that a reader is cut to, or 'all'"),
    "lengths": (whole_numbers, "A,B", "cold: the history lengths on the curve"),
    "curve_readers": (number_or_all, "N", "cold: readers on the curve"),
    "every": (str, "TIME", "replay: the time between rebuilds, such as 1m or 1d"),
    "min_history": (int, "N", "replay: only readers with at least this many earlier articles"),
    "max_history": (number_or_all, "N", "replay: only readers with at most this many"),
    "min_away": (str, "TIME", "replay: only views whose reader had been away this long, such as 30m"),
    "rebuilds": (number_or_all, "N", "replay: rebuilds tested"),
    "tuning_rebuilds": (number_or_all, "N", "replay: rebuilds to tune on"),
    "views": (number_or_all, "N", "replay: views predicted"),
    "tuning_views": (number_or_all, "N", "replay: views to tune on"),
}
_SWITCHES = {
    "drop_others": "paper: take readers below --min-articles out of the graph",
    "unviewed": "replay: publication times are exact, so let lists hold articles with no view yet",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    protocols = ("paper", "cold", "replay", "new-articles")
    add("--protocol", choices=protocols, help="default: replay if the views have times, otherwise cold")
    add("--method", action="append", choices=METHODS, metavar="NAME", help=f"repeatable: {', '.join(METHODS)}")
    add("--metric", help="decides the tuning and the verdict (default: nDCG@10, and P@5 for paper)")
    add("--report", type=Path, metavar="DIR", help="write report.html and evaluation.json there")
    add("--format", choices=("table", "json"), default="table")
    add("--full", action="store_true", help="use every reader and rebuild, not a sample")
    add("--seed", type=int, default=0)
    add("--part", choices=("test", "development"), default="test", help="the part to report on (default: test)")
    tuning = parser.add_mutually_exclusive_group()
    tuning.add_argument("--save", action="store_true", help="make recommend and refresh use the tuned settings")
    tuning.add_argument("--no-tune", action="store_true", help="measure the settings as they are")
    tuning.add_argument(
        "--ranks", type=whole_numbers, metavar="A,B", help="only show the SVD's error and compression at these ranks"
    )
    group = parser.add_argument_group("protocol options", argument_default=argparse.SUPPRESS)
    for name, (kind, metavar, text) in _OPTIONS.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar=metavar, help=text)
    for name, text in _SWITCHES.items():
        group.add_argument(f"--{name.replace('_', '-')}", action="store_true", help=text)


def run(args: argparse.Namespace) -> None:
    from cohits.evaluation import report

    options = {name: value for name, value in vars(args).items() if name in _OPTIONS | _SWITCHES}
    if args.ranks:
        if options or args.protocol or args.method or args.report:
            raise InputError("--ranks compares no methods, so it takes no protocol, method or report")
        return _print_ranks(args)
    options |= {name: getattr(args, name) for name in ("protocol", "metric", "full", "seed", "part", "save")}
    with open_site(args) as site:
        if args.report:
            report.prepare(args.report)
        evaluation = site.evaluate(methods=args.method, tune=not args.no_tune, **options)
    if args.format == "json":
        print_json(json.loads(evaluation.to_json()))
    else:
        for table in evaluation.tables:
            _print_results(table)
    if args.save:
        log.info("Saved the tuned settings of: %s", ", ".join(evaluation.tuned) or "none, as no method here has any")
    if args.report:
        log.info("Wrote %s", evaluation.write_report(args.report))


def _print_results(table: "Table") -> None:
    from cohits.evaluation import wording

    print(wording.verdict(table), end="\n\n")
    _print_cells(wording.score_cells(table))
    if comparisons := table.against_others():
        print(f"{comparisons[0].method} against each other method, in {table.metric}, with 95% intervals:")
        _print_cells(wording.comparison_cells(comparisons))
    if table.curve:
        print(f"{table.metric} by the number of articles in the history:")
        _print_cells(wording.curve_cells(table))
    if table.settings:
        print(f"Tuned on the development part: {wording.tuned_settings(table)}\n")
    if table.returning:
        _print_results(table.returning)


def _print_cells(cells: list[dict[str, str]]) -> None:
    print_table(list(cells[0]), [list(row.values()) for row in cells])
    print()


def _print_ranks(args: argparse.Namespace) -> None:
    from cohits.scoring.factorization import compression_by_rank

    with open_site(args) as site:
        rows = compression_by_rank(site.graph().browsed, args.ranks)
    if args.format == "json":
        print_json([asdict(row) for row in rows])
    else:
        print_table(
            ["rank", "relative error", "size / all cells", "size / edges"],
            [[row.rank, f"{row.error:.3f}", f"{row.ratio:.4f}", f"{row.ratio_to_stored:.2f}"] for row in rows],
        )
