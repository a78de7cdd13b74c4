"""Reasons in words."""

import re

from cohits.graph.catalogue import Catalogue
from cohits.ingest.words import stems
from cohits.results import Why
from cohits.scoring.method import Reason

_SPACED = r"[^\W\u2e80-\uffff]"  # a letter of a script that has spaces


def in_words(reason: Reason, catalogue: Catalogue, text: str) -> Why:
    """`text` is that of the recommended article."""
    terms = tuple(_as_written(term, text) for term in reason.terms)
    source = None if reason.article is None else catalogue.ids[reason.article]
    title = "" if reason.article is None else f"“{catalogue.titles[reason.article] or source}”"
    count = reason.readers or 0
    readers = f"{'at least ' * reason.at_least}{count:,} reader{'s' * (count != 1)}"
    sentence = {
        "readers": f"{readers} of {title} also read this",
        "indirect": "close to other articles that share readers or terms with this history",
        "next": f"{readers} opened this right after {title}",
        "terms": f"shares {', '.join(terms)} with {title}",
        "trending": f"trending, with {readers} so far",
        "popular": f"opened by {readers}",
        "new": "new: nobody has opened it yet",
    }[reason.kind]
    return Why(reason.kind, sentence, source, reason.readers, terms)


def _as_written(term: str, text: str) -> str:
    """The word of the text that a stem such as "satellit" came from."""
    for word in dict.fromkeys(
        re.findall(rf"(?<!{_SPACED}){re.escape(term[:-1] or term)}{_SPACED}*", text, re.IGNORECASE)
    ):
        if stems(word) == [term]:
            return word
    return term
