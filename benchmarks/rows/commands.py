"""Whole commands from the start of the process to its end."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import cohits
from benchmarks.sites import Sites
from benchmarks.timing import COHITS, Command, in_turn, row

IMPORTS = Command([sys.executable, "-c", "import numpy, scipy.sparse"])


def recommending(work: str, store: Path | str, repeats: int, target: float | None) -> Iterator[str]:
    with cohits.open(store) as site:
        graph = site.graph()
        heavy = graph.readers[np.abs(graph.activity.reader_degrees - 200).argmin()]
        hub = graph.catalogue.ids[graph.activity.article_degrees.argmax()]
    for whose, asked in {
        "": ["u17"],
        ", a reader of 200 articles": [heavy],
        ", the most read article": ["--read", hub],
    }.items():
        ours, theirs = in_turn(Command([COHITS, "recommend", *asked, "--store", store]), IMPORTS, repeats=2 * repeats)
        yield row(work + whose, "1x", ours, "importing numpy and scipy.sparse", theirs, target)


def whole_commands(sites: Sites, repeats: int) -> Iterator[str]:
    ours, theirs = in_turn(Command([COHITS, "--help"]), IMPORTS, repeats=2 * repeats)
    yield row("`cohits --help`", "", ours, "importing numpy and scipy.sparse", theirs, 1)
    yield from recommending("`cohits recommend`", sites.copy("1x"), repeats, 1 / 3)
    yield _many(sites.copy("1x"), repeats)
    for name in sites.among("1x", "long texts"):
        yield _refreshing(sites, name, repeats, 3 if name == "1x" else 2)


def _many(store: Path, repeats: int) -> str:
    with cohits.open(store) as site:
        users = site.graph().readers[::10]
        works = lambda: site.recommend_many(users), lambda: [site.recommend(user) for user in users]
        ours, theirs = in_turn(*works, repeats=min(repeats, 3), each=len(users))
    return row("`recommend_many` for a tenth of the readers, each", "1x", ours, "`recommend` for each", theirs, None)


def _refreshing(sites: Sites, name: str, repeats: int, target: float) -> str:
    files, store, output = sites.files(name), sites.copy(name), sites.scratch / "lists.csv"

    def one_percent_more() -> None:
        with cohits.open(sites.copy(name)) as site:
            site.ingest(views=files.more_views)

    script = [sys.executable, Path(__file__).parents[1] / "als_script.py", output, files.views, files.more_views]
    refresh = Command([COHITS, "refresh", "--all", "--output", output, "--store", store])
    ours, theirs = in_turn(refresh, Command(script), repeats=repeats, before=one_percent_more)
    return row("`cohits refresh` after 1% more views", name, ours, "a script around implicit ALS", theirs, target)
