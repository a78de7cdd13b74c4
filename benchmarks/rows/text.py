"""Japanese text to terms."""

import tarfile
import unicodedata
from collections import Counter
from collections.abc import Iterator

import MeCab
import unidic_lite

from benchmarks import logs
from benchmarks.sites import Sites
from benchmarks.timing import in_turn, row
from cohits.ingest.text import analyse


def walking_nodes(texts: list[str]) -> list[Counter]:
    tagger = MeCab.Tagger(f'-r "{unidic_lite.DICDIR}/mecabrc" -d "{unidic_lite.DICDIR}"')
    counts = [Counter() for _ in texts]
    for text, nouns in zip(texts, counts, strict=True):
        node = tagger.parseToNode(unicodedata.normalize("NFKC", text))
        while node:
            if node.feature.startswith("名詞"):
                nouns[node.surface] += 1
            node = node.next
    return counts


def japanese(sites: Sites, repeats: int) -> Iterator[str]:
    with tarfile.open(logs.folder("caixin").with_name("livedoor.tar.gz")) as archive:
        files = (one for one in archive if one.isfile() and one.name.count("/") == 2 and "LICENSE" not in one.name)
        texts = [archive.extractfile(one).read().decode().split("\n", 2)[2] for one in files]
    ours, theirs = in_turn(lambda: analyse(texts), lambda: walking_nodes(texts), repeats=min(repeats, 3))
    yield row("Japanese text to terms", "livedoor", ours, "one tagger walking nodes", theirs, 2)
