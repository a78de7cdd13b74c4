"""The nouns of Japanese text, by MeCab and UniDic."""

import os
import re
import shlex
import threading
from functools import cache
from typing import Any

KANA = "ぁ-ゖァ-ヺ"
HAN = "々〆\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"

# Only Japanese script goes to MeCab, with its digits and stops. Latin words are stemmed as in any other text.
_RUNS = re.compile(f"[0-9]*+[{KANA}{HAN}][{KANA}{HAN}ー、。0-9]{{0,2000}}|[0-9]+")
_NOUN = re.compile(f"\n名詞 ([{KANA}{HAN}][^\n]*)")
_FORMAT = r"\n%f[0]\s%m"  # printing two fields is much faster than walking nodes in Python
_RUNS_AT_ONCE = 50  # MeCab gives up on very long input
_lock = threading.Lock()  # a tagger cannot be used by two threads at once


def nouns(text: str) -> list[str]:
    runs = _RUNS.findall(text)
    found = []
    for start in range(0, len(runs), _RUNS_AT_ONCE):
        with _lock:
            tagged = _tagger().parse(" ".join(runs[start : start + _RUNS_AT_ONCE]))
        found += _NOUN.findall(tagged)
    return found


@cache
def _tagger() -> Any:
    import MeCab
    import unidic_lite

    folder = unidic_lite.DICDIR  # named outright, since an empty `unidic` install would shadow it
    paths = ["-r", os.path.join(folder, "mecabrc"), "-d", folder]
    return MeCab.Tagger(shlex.join([*paths, "-O", "", "-F", _FORMAT, "-U", _FORMAT, "-E", r"\n"]))
