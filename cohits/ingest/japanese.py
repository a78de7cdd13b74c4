"""The nouns of Japanese text, by MeCab and UniDic."""

import re
import shlex
import threading
from functools import cache
from pathlib import Path
from typing import Any

from cohits.errors import CohitsError

KANA = "ぁ-ゖァ-ヺ"
HAN = "々〆\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"

# Only Japanese script goes to MeCab, with its digits and stops. Latin words are stemmed as in any other text.
_RUNS = re.compile(f"[0-9]{{0,8}}[{KANA}{HAN}][{KANA}{HAN}ー、0-9]{{0,2000}}。?")
# Each word's context id, which tells its part of speech, and the word. Printing its features is a third slower.
_FORMAT = r"%phl\s%m\n"
_RUNS_AT_ONCE = 100  # MeCab gives up on very long input
_lock = threading.Lock()  # a tagger cannot be used by two threads at once


def nouns(text: str) -> list[str]:
    """Without numerals."""
    runs = _RUNS.findall(text)
    found = []
    for start in range(0, len(runs), _RUNS_AT_ONCE):
        with _lock:
            tagger, noun_ids = _mecab()
            tagged = tagger.parse(" ".join(runs[start : start + _RUNS_AT_ONCE])).split()
        found += [word for context, word in zip(tagged[::2], tagged[1::2], strict=True) if context in noun_ids]
    return found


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
