"""What ingest hands to a store: checked articles, and views gathered by reader and article."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Article:
    """One row of an input. None means that the input does not say, so the stored value stays.

    An empty string, an empty list or NO_TIME clears the stored value.
    """

    id: str
    title: str | None = None
    lead: str | None = None  # the first paragraph
    text: str | None = None
    url: str | None = None
    categories: list[str] | None = None
    topic: str | None = None
    published_at: int | None = None
    edited_at: int | None = None  # an input older than the stored edit changes nothing
    withdrawn: bool | None = None  # True withdraws a known article, and never makes a new one


@dataclass(slots=True)
class Views:
    """Parallel columns with one entry for each pair of reader and article, a reader's pairs side by side."""

    users: list[str]
    articles: list[str]
    times: list[list[int]]  # distinct and ascending
    untimed: list[int]  # all the views without a time that this one input gave the pair
    samples: dict[str, str] = field(default_factory=dict)  # a reader's sample group; they may have no views

    def __len__(self) -> int:
        return len(self.users)
