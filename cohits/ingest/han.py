"""What Chinese and Japanese have in common: Han characters."""

import re

RARE = "\U00020000-\U000323af"  # outside the BMP, and so in neither language's dictionary
HAN = f"々〆\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff{RARE}"

_LONE = re.compile(f"[{HAN}]")
_RARE = re.compile(f"[{RARE}]")


def has_rare(text: str) -> bool:
    return _RARE.search(text) is not None


def with_rare_joined(words: list[str]) -> list[str]:
    """Join each rare character to a lone one after it, or else before it: most are half of a name.

    An empty word keeps its neighbours apart.
    """
    joined = list(words)
    for index, word in enumerate(words):
        if joined[index] == word and _RARE.fullmatch(word):
            if index + 1 < len(words) and _LONE.fullmatch(words[index + 1]):
                joined[index : index + 2] = word + words[index + 1], ""
            elif index and _LONE.fullmatch(joined[index - 1]):
                joined[index - 1 : index + 1] = joined[index - 1] + word, ""
    return [word for word in joined if word]
