"""Every article of a site, as arrays."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cohits.graph.arrays import Ints, Mask, Sparse, csr, offsets
from cohits.graph.text_index import TextIndex
from cohits.ingest.urls import is_url
from cohits.times import NO_TIME


@dataclass(frozen=True)
class Entry:
    """What ranking needs to know of one article."""

    id: str
    title: str = ""
    url: str = ""
    categories: Sequence[str] = ()
    published_at: int = NO_TIME
    terms: Mapping[str, int] = field(default_factory=dict)
    catalogued: bool = True  # False for an article known only from its views
    removed: bool = False  # hidden by hand, or withdrawn by its source


@dataclass(eq=False)
class Catalogue:
    """Articles in the order of their ids. An article's position here is its column everywhere."""

    ids: list[str]
    titles: list[str]
    urls: list[str]
    categories: list[list[str]]
    published: Ints
    catalogued: Mask
    removed: Mask
    terms: Sparse  # articles x vocabulary, counts
    vocabulary: list[str]  # sorted

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> "Catalogue":
        ordered = sorted(entries, key=lambda entry: entry.id)
        vocabulary = sorted({term for entry in ordered for term in entry.terms})
        column = {term: at for at, term in enumerate(vocabulary)}
        terms = csr(
            np.fromiter((count for entry in ordered for count in entry.terms.values()), np.float32),
            np.fromiter((column[term] for entry in ordered for term in entry.terms), np.int32),
            offsets(np.array([len(entry.terms) for entry in ordered], np.int64)),
            len(vocabulary),
        )
        terms.sort_indices()
        return cls(
            [entry.id for entry in ordered],
            [entry.title for entry in ordered],
            [entry.url for entry in ordered],
            [list(entry.categories) for entry in ordered],
            np.array([entry.published_at for entry in ordered], np.int64),
            np.array([entry.catalogued for entry in ordered], bool),
            np.array([entry.removed for entry in ordered], bool),
            terms,
            vocabulary,
        )

    @classmethod
    def of_words(cls, texts: Mapping[str, str]) -> "Catalogue":
        """From ids and text that is already terms between spaces."""
        return cls.of(Entry(one, title=text, terms=Counter(text.split())) for one, text in texts.items())

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def text(self) -> TextIndex:
        return TextIndex.of(self.terms)

    @cached_property
    def listed(self) -> Mask:
        """What may be recommended once it is published. Given a catalogue, that is only what it names."""
        return ~self.removed & (self.catalogued | ~self.catalogued.any())

    @cached_property
    def stray(self) -> Mask:
        """URLs outside the catalogue, such as the front page. They would link everyone to everyone."""
        stray = np.zeros(len(self), bool)
        if self.catalogued.any():
            outside = np.flatnonzero(~self.catalogued)
            stray[outside] = [is_url(self.ids[at]) for at in outside]
        return stray

    def available(self, clock: int) -> Mask:
        return self.listed & (self.published <= clock)
