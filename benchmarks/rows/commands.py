"""Whole commands from the start of the process to its end."""

import sys
from collections.abc import Iterator
from pathlib import Path

import cohits
from benchmarks.sites import Sites
from benchmarks.timing import COHITS, Command, in_turn, row

IMPORTS = Command([sys.executable, "-c", "import numpy, scipy.sparse"])


def recommending(work: str, store: Path | str, repeats: int, target: float | None) -> Iterator[str]:
    ours, theirs = in_turn(Command([COHITS, "recommend", "u17", "--store", store]), IMPORTS, repeats=2 * repeats)
    yield row(work, "1x", ours, "importing numpy and scipy.sparse", theirs, target)


def whole_commands(sites: Sites, repeats: int) -> Iterator[str]:
    files, store, output = sites.files("1x"), sites.copy("1x"), sites.scratch / "lists.csv"
    ours, theirs = in_turn(Command([COHITS, "--help"]), IMPORTS, repeats=2 * repeats)
    yield row("`cohits --help`", "", ours, "importing numpy and scipy.sparse", theirs, 1)
    yield from recommending("`cohits recommend`", store, repeats, 1 / 3)

    def one_percent_more() -> None:
        with cohits.open(sites.copy("1x")) as site:
            site.ingest(views=files.more_views)

    script = [sys.executable, Path(__file__).parents[1] / "als_script.py", output, files.views, files.more_views]
    refresh = Command([COHITS, "refresh", "--all", "--output", output, "--store", store])
    ours, theirs = in_turn(refresh, Command(script), repeats=repeats, before=one_percent_more)
    yield row("`cohits refresh` after 1% more views", "1x", ours, "a script around implicit ALS", theirs, 1)
