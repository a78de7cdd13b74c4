"""Turning the reasons for a recommendation into sentences, with shared terms shown as the article writes them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cohits.graph.catalogue import Catalogue
from cohits.ingest.chinese import simplified
from cohits.ingest.han import HAN
from cohits.ingest.japanese import KANA
from cohits.ingest.text import PAIRED_RUNS, is_japanese, normalized, pieces
from cohits.ingest.words import spellings
from cohits.results import Why
from cohits.scoring.method import Reason

_MOST_SHOWN = 3
_HAN_OR_KANA = re.compile(f"[{HAN}{KANA}ー]")
_HANGUL = re.compile("[\uac00-\ud7a3]")
_LONGEST_WORD = 12  # characters; a longer run of Thai or the like is a phrase


class _Word(NamedTuple):
    written: str
    telling: bool  # not a lone character, nor a piece of a word


def in_words(reason: Reason, catalogue: Catalogue, text: str) -> Why:
    """Return a scorer's reason as a sentence with public ids. `text` is the text of the recommended article."""
    terms = _telling_words(reason.terms, normalized(text)) if reason.terms else ()
    source = None if reason.article is None else catalogue.ids[reason.article]
    title = "" if reason.article is None else f"“{catalogue.titles[reason.article] or source}”"
    count = reason.readers or 0
    readers = f"{'at least ' * reason.at_least}{count:,} reader{'s' * (count != 1)}"
    sentence = reason.sentence or {
        "readers": f"{readers} of {title} also read this",
        "indirect": "close to other articles that share readers or terms with this history",
        "next": f"{readers} opened this right after {title}",
        "terms": f"shares {', '.join(terms) or 'some wording'} with {title}",
        "trending": f"trending, with {readers} so far",
        "popular": f"opened by {readers}",
        "new": "new: nobody has opened it yet",
    }.get(reason.kind, reason.kind)
    return Why(kind=reason.kind, text=sentence, article_id=source, readers=reason.readers, terms=terms)


def _telling_words(terms: Sequence[str], text: str) -> tuple[str, ...]:
    """Choose the few words to show for these shared terms, which come strongest first."""
    words = list(_words(terms, text))
    # One kanji can be a Japanese noun, but a lone Chinese character is mostly a part of two different words.
    fallback = [word.written for word in words if is_japanese(text) or not _HAN_OR_KANA.match(word.written)]
    chosen = [word.written for word in words if word.telling] or fallback
    return tuple(dict.fromkeys(_whole(word, chosen) for word in chosen))[:_MOST_SHOWN]


def _words(terms: Sequence[str], text: str) -> Iterator[_Word]:
    """Yield the word of the text that each term came from."""
    stems, parts = spellings(text, terms), pieces(text)
    for term in terms:
        if PAIRED_RUNS.match(term):
            yield _around_pair(term, terms, text)
        elif _HAN_OR_KANA.match(term):
            yield _Word(_in_its_characters(term, text), telling=len(term) > 1 and term not in parts)
        else:
            yield _Word(stems.get(term, term), telling=True)


def _whole(word: str, words: list[str]) -> str:
    """Return the longest of `words` that contains this one, in scripts without spaces: "art" is no part of "party"."""
    if _HAN_OR_KANA.match(word) or PAIRED_RUNS.match(word):
        return max((other for other in words if word in other), key=len)
    return word


def _in_its_characters(term: str, text: str) -> str:
    """Return the term as the text writes it. A Chinese term is simplified, and the text may not be."""
    if term not in text and (start := simplified(text).find(term)) >= 0:
        return text[start : start + len(term)]
    return term


def _around_pair(pair: str, shared: Sequence[str], text: str) -> _Word:
    """Find the word of the text that contains this pair of characters.

    Of several, prefer one whose first pair is shared, and then the one with the largest share of shared pairs.
    """

    def fit(run: str) -> tuple[bool, float]:
        pairs = [run[start : start + 2] for start in range(max(1, len(run) - 1))]
        return pairs[0] in shared, sum(bigram in shared for bigram in pairs) / len(pairs)

    runs = [run for run in dict.fromkeys(PAIRED_RUNS.findall(text)) if pair in run]
    if not runs or len(pair) == 1:
        return _Word(pair, telling=False)
    run = max(runs, key=fit)
    from_its_start, share = fit(run)
    if _HANGUL.match(run):
        return _Word(run, telling=from_its_start)  # the end of a Korean word is mostly a particle
    if len(run) <= _LONGEST_WORD and share >= 0.5:
        return _Word(run, telling=True)
    return _Word(_shared_stretch(run, run.index(pair), shared), telling=False)


def _shared_stretch(phrase: str, start: int, shared: Sequence[str]) -> str:
    """Widen the pair at `start` over the shared pairs beside it. A combining mark stays with its letter."""
    end = start + 2
    while start and (phrase[start - 1 : start + 1] in shared or _is_mark(phrase[start])):
        start -= 1
    while end < len(phrase) and (phrase[end - 1 : end + 1] in shared or _is_mark(phrase[end])):
        end += 1
    return phrase[start:end]


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")
