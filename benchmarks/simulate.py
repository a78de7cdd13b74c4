"""Simulated news logs with topics, times and a long tail. Scale 1 is the size of the paper's log."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

READERS, ARTICLES, VIEWS = 36_218, 1_731, 1_000_000
START, DAYS, TOPICS = 1_700_000_000, 30, 20


@dataclass
class Files:
    articles: Path
    views: Path
    more_views: Path | None = None  # the next 1%, later than the rest


def write(
    folder: Path, scale: float = 1, *, articles: int | None = None, words: int = 12, hubs: int = 0, timed: bool = True
) -> Files:
    """`hubs` adds one reader and one article with that many edges each."""
    random = np.random.default_rng(1)
    size, readers, views = articles or int(ARTICLES * scale), int(READERS * scale), int(VIEWS * scale * 1.01)
    span = DAYS * 86400
    published, topics = np.sort(random.uniform(-2 * 86400, span, size)), random.integers(TOPICS, size=size)
    appeal = random.lognormal(0, 1.3, size)

    activity = random.lognormal(0, 1, readers)
    drawn = int(views * 1.25)  # repeats are dropped below
    reader = np.concatenate([np.arange(readers), random.choice(readers, drawn, p=activity / activity.sum())])
    visit = random.integers(1 + 6 * activity[reader])  # a reader's views gather in a few visits
    time = (reader * 0.6180339887 + visit * 0.7548776662) % 1 * (span - 1800) + random.uniform(0, 1800, len(reader))
    favourite = random.integers(TOPICS, size=(readers, 3))[reader, random.integers(3, size=len(reader))]
    topic = np.where(random.random(len(reader)) < 0.6, favourite, random.integers(TOPICS, size=len(reader)))
    article = np.zeros(len(reader), np.int64)
    for one in np.unique(topics):  # go back from the newest article by a random amount of appeal
        members, asked = np.flatnonzero(topics == one), np.flatnonzero(topic == one)
        total = np.cumsum(appeal[members])
        reach = total[np.maximum(np.searchsorted(published[members], time[asked]) - 1, 0)]
        back = random.exponential(total[-1] / 8, len(asked)) % reach
        article[asked] = members[np.searchsorted(total, reach - back)]
    log = pl.DataFrame({"user_id": reader, "article_id": article, "time": (START + time).astype(np.int64)})
    log = log.unique(["user_id", "article_id"], keep="first", maintain_order=True).head(views)
    if hubs:
        many, when = np.arange(hubs), START + random.integers(span, size=hubs)
        robot = pl.DataFrame({"user_id": many * 0 - 1, "article_id": many % size, "time": when})
        log = pl.concat([log, robot, pl.DataFrame({"user_id": many, "article_id": many * 0 + size - 1, "time": when})])
    log = log.sort("time").with_columns(user_id=pl.format("u{}", "user_id"), article_id=pl.format("a{}", "article_id"))
    log = log if timed else log.drop("time")

    own = random.random((size, words)) < 0.6  # a topic's own words, and everyone's, both by Zipf's law
    terms = (
        np.exp(random.random((size, words)) * np.log(5000)).astype(int) + 5000 * own * (1 + topics[:, None])
    ).ravel()
    letters = np.array(list("bcfghjkmnpqrtvwxz"))
    vocabulary = pl.Series(
        ["".join(word) for word in letters[np.arange(terms.max() + 1)[:, None] // 17 ** np.arange(5) % 17]]
    )
    text = vocabulary.gather(terms).reshape((size, words)).arr.to_list()
    catalogue = pl.DataFrame(
        {
            "article_id": [f"a{at}" for at in range(size)],
            "title": text.list.head(12).list.join(" "),
            "text": text.list.slice(12).list.join(" "),
            "category": [f"topic{one}" for one in topics],
            "published": (START + published).astype(np.int64),
        }
    )
    folder.mkdir(parents=True, exist_ok=True)
    files = Files(folder / "articles.csv", folder / "views.csv", folder / "more-views.csv")
    catalogue.write_csv(files.articles)
    log.head(len(log) * 100 // 101).write_csv(files.views)
    log.tail(len(log) - len(log) * 100 // 101).write_csv(files.more_views)
    return files
