"""Which side of an experiment a visitor is on. It is a hash, so every process agrees and nothing is stored."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from cohits.graph import visitors
from cohits.graph.sampling import id_hash
from cohits.graph.stores.interface import Metadata, Store
from cohits.graph.writing.experiments import NO_BOX, OWN_CONTENT, Split, running
from cohits.results import Recommendations
from cohits.tasks.clicks import ids
from cohits.tasks.question import Question
from cohits.tasks.reader_ids import stored_id

UNCOUNTED = tuple(prefix + visitors.UNCOUNTED for prefix in (visitors.VISIT, visitors.BROWSER))  # how their ids start
_BITS = 2**64 - 1


def sides(split: Split, hashes: Any) -> Any:
    """Return 0 or 1 for the hash of an id, or for each of a uint64 array. It is the top bit of splitmix64."""
    mixed = (hashes + int(split.id, 16)) * 0x9E3779B97F4A7C15 & _BITS
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 & _BITS
    return ((mixed ^ mixed >> 27) * 0x94D049BB133111EB & _BITS) >> 63


class Slot(NamedTuple):
    """A placement, as one visitor gets it."""

    placement: str  # empty if the list follows no saved one
    variant: str | None = None  # what they get in its place, while it is under test
    experiment: str = ""  # its id, if this visitor counts

    @classmethod
    def of(cls, metadata: Metadata, placement: object, visitor: str | None) -> Slot:
        """Someone without an id could not be kept on one side, so they get the placement itself."""
        if not isinstance(placement, str):
            return cls("")
        if (split := running(metadata).get(placement)) is None:
            return cls(placement)
        if visitor is None:
            return cls(placement, placement)
        variant = split.variants[sides(split, id_hash(visitor))]
        return cls(placement, variant, "" if visitor.startswith(UNCOUNTED) else split.id)

    @classmethod
    def of_reader(cls, store: Store, metadata: Metadata, placement: object, user: str | None) -> Slot:
        """The same for a reader whom the site names. Their side goes by the id that their views are stored under."""
        return cls.of(metadata, placement, stored_id(store, user) if running(metadata) else user)

    @property
    def has_list(self) -> bool:
        return self.variant not in (NO_BOX, OWN_CONTENT)

    def asked(self, question: Question) -> Question:
        """Return the question for the list that this visitor gets."""
        swapped = self.has_list and self.variant not in (None, self.placement)
        return question.model_copy(update={"placement": self.variant}) if swapped else question

    def given(self, answer: Recommendations, metadata: Metadata) -> Recommendations:
        """Return that question's answer as it is handed out: with its variant and its id."""
        if not self.has_list:
            answer.clear()
            answer.on_trial = ()
        answer.variant = self.variant
        answer.id = self.list_id(metadata, [item.article_id for item in answer], answer.on_trial)
        return answer

    def list_id(self, metadata: Metadata, articles: Sequence[str], on_trial: Collection[str]) -> str:
        """Return a new id for a list that is shown in this slot."""
        slot = self.placement, self.variant or self.placement, self.experiment
        return ids.issue(metadata, slot, articles, on_trial)
