"""The stemmed words of languages that put spaces between them."""

import re
import threading
from collections import Counter
from collections.abc import Container
from functools import cache

import Stemmer
import stopwords

_LANGUAGES = {
    "en": "english", "de": "german", "fr": "french", "es": "spanish", "it": "italian", "pt": "portuguese",
    "nl": "dutch", "sv": "swedish", "da": "danish", "no": "norwegian", "fi": "finnish", "hu": "hungarian",
    "tr": "turkish", "ru": "russian", "ar": "arabic",
}  # fmt: skip
# The letters and marks of the spaced scripts, from Latin to Sinhala, then Georgian, Ethiopic and Vietnamese.
_LETTER = (
    "0-9a-zß-öø-\u02af\u0300-\u036f\u0386\u0388-\u0481\u048a-\u0556\u0561-\u0587\u05d0-\u05ea\u0620-\u0669\u066e-\u06d3"
    "\u0900-\u0963\u0966-\u0df3\u10a0-\u10fa\u1200-\u135a\u1e00-\u1fbc"
)
_WORD = re.compile(f"[{_LETTER}]+(?:'[a-z]{{1,2}}(?![{_LETTER}]))?")  # keeps don't whole, and splits l'eau
_URL = re.compile(r"https?://[!-~]+")
_LONGEST = 60
# What the package's list lacks. These have no vote on a text's language, since "will" and "also" are German too.
_MORE_ENGLISH = frozenset(
    """
    will can might must shall ain't mightn't needn't it'll it'd that'll there'll who'll who'd who've what'll what're
    could've would've should've might've must've say says said saying
    also just now yet still even ever already however though although whether unless since else thus therefore
    via vs per amid among amongst upon onto within without toward towards despite across
    whose whatever whichever whoever another every either neither many much several etc
    anyone anything everyone everything someone something
    """.split()  # noqa: SIM905
)
# Stop words only in these spellings: the month, Theresa May and the US stay. A title capitalizes the verb after "May".
_MAY_OR_US = re.compile(r"\b(?:may\b|us\b|Us\b|M(?:ay|AY)(?= [A-Z]))")
_stemmers = threading.local()  # a stemmer cannot be shared between threads


def stems(text: str) -> list[str]:
    """Return the stems of a text's words, without stop words, bare numbers, single letters and URLs."""
    return [stem for stem in _stemmed(text)[1] if stem]


def spellings(text: str, wanted: Container[str]) -> dict[str, str]:
    """Return for each wanted stem, such as "satellit", the first word that gave it, as the text writes it."""
    first_words: dict[str, str] = {}
    for word, stem in zip(*_stemmed(text), strict=True):
        if stem in wanted and stem not in first_words:
            word = word.removesuffix("'s")
            written = re.search(f"(?<![{_LETTER}]){word}(?![{_LETTER}])", text, re.IGNORECASE)
            first_words[stem] = written[0] if written else word
    return first_words


def _stemmed(text: str) -> tuple[list[str], list[str]]:
    """Return the words that count, in lower case, and the stem of each."""
    words = _words(text)
    if not words:
        return [], []
    language = _language(words)
    if language == "en" and ("may" in words or "us" in words):
        words = _words(_MAY_OR_US.sub("", text))
    stop = _stop_words(language)
    kept = [word for word in words if word not in stop and 1 < len(word) <= _LONGEST and not word.isdigit()]
    if not hasattr(_stemmers, language):
        setattr(_stemmers, language, Stemmer.Stemmer(_LANGUAGES[language]))
    return kept, getattr(_stemmers, language).stemWords(kept)


def _words(text: str) -> list[str]:
    return _WORD.findall(_URL.sub(" ", text.lower().replace("’", "'")))


def _language(words: list[str]) -> str:
    """Return the language whose stop words the text uses most. It is English unless that is clearly wrong."""
    languages_of = _languages_of_stop_words()
    votes = Counter(language for word in languages_of.keys() & words for language in languages_of[word])
    best = max(_LANGUAGES, key=lambda language: votes[language])
    enough = 1 if best in ("ru", "ar") else max(2, votes["en"] + 1, min(8, len(words) // 15))
    return best if votes[best] >= enough else "en"


@cache
def _stop_words(language: str) -> frozenset[str]:
    return frozenset(filter(None, stopwords.get_stopwords(language))).union(_MORE_ENGLISH if language == "en" else ())


@cache
def _languages_of_stop_words() -> dict[str, list[str]]:
    languages_of: dict[str, list[str]] = {}
    for language in _LANGUAGES:
        for word in filter(None, set(stopwords.get_stopwords(language))):
            if len(word) > 1 or not word.isascii():
                languages_of.setdefault(word, []).append(language)
    return languages_of
