"""Text becomes terms: nouns for Japanese, character pairs for Chinese, and stemmed words for spaced languages."""

import marshal
import os
import re
import subprocess
import sys
import unicodedata
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from cohits.batching import CORES
from cohits.ingest.japanese import HAN, KANA, nouns
from cohits.ingest.words import stems

_KANA = re.compile(f"[{KANA}]")
_HAN_RUNS = re.compile(f"[{HAN}]+")
# Thai, Lao, Burmese and Khmer have no spaces, and Korean joins its particles to its words.
_OTHER_RUNS = re.compile("[\u0e01-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\uac00-\ud7a3]+")
_MAY_BE_ODD = re.compile(f"[^\0-~{KANA}\u4e00-\u9fffー、。「」・]+")
_HEADLINE = 100  # characters; Japanese does not go on for longer without kana
_CHARACTERS_A_WORKER = 300_000  # less is done sooner than a process starts
_MOST_WORKERS = 8
_nfkc = partial(unicodedata.normalize, "NFKC")


def analyse(texts: Sequence[str]) -> list[dict[str, int]]:
    """How often each term occurs in each text. A text's terms depend on that text alone."""
    work = sum(len(text) // 5 if text.isascii() else len(text) for text in texts)
    workers = min(CORES, _MOST_WORKERS, len(texts), work // _CHARACTERS_A_WORKER)
    # An embedded or frozen Python has no interpreter to start.
    if workers < 2 or not os.path.basename(sys.executable or "").lower().startswith("python"):
        return [_terms(text) for text in texts]
    shares = [[str(text) for text in texts[start::workers]] for start in range(workers)]
    with ThreadPoolExecutor(workers) as pool:
        done = list(pool.map(_in_a_process, shares))
    return [done[position % workers][position // workers] for position in range(len(texts))]


def _terms(text: str) -> dict[str, int]:
    if text.isascii():
        return dict(Counter(stems(text)))
    # Normalizing kanji is slow, and text that is already normal is only checked. So the odd parts go first.
    text = _nfkc(_MAY_BE_ODD.sub(lambda odd: _nfkc(odd[0]), text))
    terms = Counter(stems(text))
    unspaced = _OTHER_RUNS.findall(text)
    if _is_japanese(text):
        terms.update(nouns(text))
    elif han := _HAN_RUNS.findall(text):
        unspaced += han
    for run in unspaced:
        terms.update([run[start : start + 2] for start in range(max(1, len(run) - 1))])
    if not _KANA.search(text) and _may_be_japanese("".join(_HAN_RUNS.findall(text))):
        terms |= Counter(nouns(text))  # a noun of two characters is also a pair, and counts once
    return dict(terms)


def _is_japanese(text: str) -> bool:
    """Chinese may quote a word in kana, but no Japanese sentence has so few."""
    first = _KANA.search(text)
    if first is None:
        return False
    sample = text[max(0, first.start() - 200) : first.start() + 200]
    return 20 * len(_KANA.findall(sample)) >= sum(map(len, _HAN_RUNS.findall(sample)))


def _may_be_japanese(han: str) -> bool:
    """A headline of kanji alone. Simplified Chinese soon shows a character that Japanese lacks."""
    return 0 < len(han) <= _HEADLINE and b"?" not in han.encode("shift_jis_2004", "replace")


def _in_a_process(texts: list[str]) -> list[dict[str, int]]:
    """MeCab holds the interpreter's lock, so more cores need more processes.

    multiprocessing would run the caller's script again, and is barred in daemonic workers. A plain one is neither.
    """
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    try:
        done = subprocess.run(command, input=marshal.dumps(texts), env=environment, capture_output=True, check=True)
        return list(marshal.loads(done.stdout))
    except (OSError, subprocess.CalledProcessError, ValueError, EOFError, TypeError):
        return [_terms(text) for text in texts]  # a real fault will show here, with its own message


if __name__ == "__main__":
    sys.stdout.buffer.write(marshal.dumps([_terms(text) for text in marshal.loads(sys.stdin.buffer.read())]))
