"""The nouns of Japanese text, by MeCab and UniDic."""

import re
import shlex
import threading
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from cohits.errors import CohitsError
from cohits.ingest.han import HAN, RARE, has_rare, with_rare_joined

KANA = "ぁ-ゖァ-ヺ"

# Only Japanese script goes to MeCab, with its digits and stops. Latin words are stemmed as in any other text.
_RUNS = re.compile(f"[0-9]{{0,8}}[{KANA}{HAN}][{KANA}{HAN}ー、0-9]{{0,2000}}。?")
# Each word's context id, which tells its part of speech, and the word. Printing its features is a third slower.
_FORMAT = r"%phl\s%m\n"
_RUNS_AT_ONCE = 100  # MeCab gives up on very long input
_RARE_RUN = re.compile(f"[{RARE}]+")
_COMMON_FORMS = str.maketrans("𠮷𠮟𡈽𣘺𠀋𥔎𦚰", "吉叱土橋丈碕脇")  # under which the dictionary has their words
_lock = threading.Lock()  # a tagger cannot be used by two threads at once


def nouns(text: str) -> list[str]:
    """Return the nouns of a text in order, without numerals."""
    runs = _RUNS.findall(text)
    words = []
    for start in range(0, len(runs), _RUNS_AT_ONCE):
        part = " ".join(runs[start : start + _RUNS_AT_ONCE])
        if has_rare(part):
            words += [noun for run in part.split() for noun in _nouns_with_rare_kanji(run)]
        else:
            tagged, noun_ids = _tagged(part)
            words += [word for context, word in tagged if context in noun_ids]
    return words


def _nouns_with_rare_kanji(run: str) -> list[str]:
    """Return the nouns of a run that has kanji outside the BMP, which MeCab would take for symbols."""
    tagged, noun_ids = _tagged(run.translate(_COMMON_FORMS))
    words, end = [], 0
    for context, word in tagged:
        start, end = end, end + len(word)
        words.append(run[start:end] if context in noun_ids or _RARE_RUN.fullmatch(word) else "")
    return with_rare_joined(words)


def _tagged(text: str) -> tuple[Iterator[tuple[str, str]], frozenset[str]]:
    """Return a (context id, word) pair for each word, and the context ids that nouns have."""
    with _lock:
        tagger, noun_ids = _mecab()
        tagged = tagger.parse(text).split()
    return zip(tagged[::2], tagged[1::2], strict=True), noun_ids


@cache
def _mecab() -> tuple[Any, frozenset[str]]:
    try:
        import MeCab
        import unidic_lite

        folder = Path(unidic_lite.DICDIR)  # named outright, since an empty `unidic` install would shadow it
        places = ["-r", str(folder / "mecabrc"), "-d", str(folder)]
        tagger = MeCab.Tagger(shlex.join([*places, "-O", "", "-F", _FORMAT, "-U", _FORMAT, "-E", r"\n"]))
        contexts = (folder / "left-id.def").read_text(encoding="utf-8")
    except (ImportError, OSError, RuntimeError) as error:
        raise CohitsError(
            "Japanese text needs MeCab and its dictionary, and one of them is missing or damaged: "
            "run pip install --force-reinstall mecab-python3 unidic-lite"
        ) from error
    return tagger, frozenset(re.findall(r"^(\d+) 名詞,(?!数詞)", contexts, re.MULTILINE))
