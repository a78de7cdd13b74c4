"""How cost grows with the log, on the embedded store."""

import os
from collections.abc import Iterator

import cohits
from benchmarks import simulate
from benchmarks.sites import Sites
from benchmarks.timing import COHITS, Command, Times, in_turn, row


def tenfold(sites: Sites, repeats: int) -> Iterator[str]:
    small, large = (_life_of_a_site(sites, name, repeats) for name in ("1x", "10x"))
    for work in ("ingest", "first refresh", "refresh", "evaluate", "recommend"):
        yield row(
            f"`cohits` {work}",
            "10x",
            large[work],
            "the same at 1x",
            small[work],
            1 / (2 if work == "recommend" else 12),
        )
    for name, times in (("1x", small), ("10x", large)):
        yield row("Adding 1% more views, in Python", name, times["more"], "the first load", times["ingest"], 20)


def extremes(sites: Sites, repeats: int) -> Iterator[str]:
    """No peer: these show that it finishes, and in how much memory."""
    files = simulate.write(sites.scratch / "extreme", 3, articles=200_000, words=300, hubs=100_000)
    store, log = ["--store", sites.empty()], "200,000 articles of 300 words, hubs of 100,000 edges"
    for work, words in {
        "ingest": ["ingest", "--articles", files.articles, "--views", files.views],
        "first refresh": ["refresh"],
        "refresh": ["refresh", "--force"],
        "recommend, the hub reader": ["recommend", "u-1"],
        "recommend, the hub article": ["recommend", "--read", "a199999"],
    }.items():
        [times] = in_turn(Command([COHITS, *words, *store]), repeats=1)
        yield f"| `cohits` {work} | {log} | {times} | | | | | |"
        log = "the same"


def _life_of_a_site(sites: Sites, name: str, repeats: int) -> dict[str, Times]:
    files, store = sites.files(name), sites.empty()

    def command(*words: object, repeats: int = 1) -> Times:
        return in_turn(Command([COHITS, *words, "--store", store]), repeats=repeats)[0]

    times = {"ingest": command("ingest", "--articles", files.articles, "--views", files.views)}
    times["first refresh"] = command("refresh")
    with cohits.open(store) as site:
        site.ingest(views=[{"user_id": "u0", "article_id": "a0"}])  # the imports are no part of the load
        os.sync()
        [times["more"]] = in_turn(lambda: site.ingest(views=files.more_views), repeats=1)
    times["refresh"] = command("refresh")
    times["recommend"] = command("recommend", "u17", repeats=repeats)
    times["evaluate"] = command("evaluate", "--method", "blend")
    return times
