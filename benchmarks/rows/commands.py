"""Whole commands on the embedded store, from the start of the process to its end."""

import sys
from collections.abc import Iterator
from pathlib import Path

import cohits
from benchmarks.sites import Sites
from benchmarks.timing import COHITS, Command, in_turn, row


def whole_commands(sites: Sites, repeats: int) -> Iterator[str]:
    files, store, output = sites.files("1x"), sites.copy("1x"), sites.scratch / "lists.csv"
    imports = Command([sys.executable, "-c", "import numpy, scipy.sparse"])
    recommend = Command([COHITS, "recommend", "u17", "--store", store])
    helping, recommending, importing = in_turn(Command([COHITS, "--help"]), recommend, imports, repeats=2 * repeats)
    yield row("`cohits --help`", "", helping, "importing numpy and scipy.sparse", importing, 1)
    yield row("`cohits recommend`", "1x", recommending, "importing numpy and scipy.sparse", importing, 1 / 3)

    def one_percent_more() -> None:
        with cohits.open(sites.copy("1x")) as site:
            site.ingest(views=files.more_views)

    script = [sys.executable, Path(__file__).parents[1] / "als_script.py", output, files.views, files.more_views]
    refresh = Command([COHITS, "refresh", "--all", "--output", output, "--store", store])
    ours, theirs = in_turn(refresh, Command(script), repeats=repeats, before=one_percent_more)
    yield row("`cohits refresh` after 1% more views", "1x", ours, "a script around implicit ALS", theirs, 1)
