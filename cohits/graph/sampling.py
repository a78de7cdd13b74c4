"""Random choices that come from hashes of the ids, so that they are the same in every store and load order."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cohits.graph.arrays import Floats, Ints

PRIME = 2**31 - 1


class Sampling(NamedTuple):
    """An article's sample is the readers with the highest priority, of those who have read something else.

    priority = the time of the reader's last view of it - spread · ln(a uniform hash of the reader and the article)

    So a reader's chance falls by a factor of e with each `spread` of age, and the sample turns over at the same
    pace however busy the article is. A view without a time counts as made in 1970.
    """

    size: int
    spread: int  # microseconds

    def priorities(self, times: Ints, hashes: Ints) -> Floats:
        return np.maximum(times, 0) - self.spread * np.log((hashes + 0.5) / PRIME)


def id_hash(name: str) -> int:
    """A 32-bit hash of an id. The stores keep a reader's under the name `draw`."""
    return zlib.crc32(name.encode())


def id_hashes(names: Sequence[str]) -> Ints:
    return np.fromiter(map(zlib.crc32, map(str.encode, names)), np.int64, len(names))


def multipliers(articles: Sequence[str]) -> Ints:
    return id_hashes(articles) % (PRIME - 1) + 1


def pair_hashes(reader_hashes: Ints, article_multipliers: Ints) -> Ints:
    """A hash of each pair of reader and article, uniform below PRIME. It is arithmetic that Cypher and SQL can do."""
    return reader_hashes * article_multipliers % PRIME
