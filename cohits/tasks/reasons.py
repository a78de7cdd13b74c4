"""Reasons in words."""

from cohits.graph.catalogue import Catalogue
from cohits.results import Why
from cohits.scoring.method import Reason


def in_words(reason: Reason, catalogue: Catalogue) -> Why:
    source = None if reason.article is None else catalogue.ids[reason.article]
    title = "" if reason.article is None else f"“{catalogue.titles[reason.article] or source}”"
    count = reason.readers or 0
    readers = f"{'at least ' * reason.at_least}{count:,} reader{'s' * (count != 1)}"
    text = {
        "readers": f"{readers} of {title} also read this",
        "indirect": "close to other articles that share readers or terms with this history",
        "next": f"{readers} opened this right after {title}",
        "terms": f"shares {', '.join(reason.terms)} with {title}",
        "trending": f"trending, with {readers} so far",
        "popular": f"opened by {readers}",
        "new": "new: nobody has opened it yet",
    }[reason.kind]
    return Why(reason.kind, text, source, reason.readers, reason.terms)
