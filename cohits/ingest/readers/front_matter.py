"""The YAML, TOML or JSON at the top of a document, and in a site's configuration."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping
from typing import Any

from cohits.ingest import limits
from cohits.ingest.readers.values import cell

Matter = dict[str, Any]  # with keys in lower case

LONGEST = 50_000  # characters
_OPENING = re.compile(r"\s*(---|\+\+\+)[ \t]*\n\s*[\w-]+ *[:=]")
_FENCED = {
    "yaml": re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE),
    "toml": re.compile(r"\s*\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*$", re.DOTALL | re.MULTILINE),
    "json": re.compile(r'\s*(\{[ \t]*\n\s*".*?^\}|\{\s*"[^\n]*\})[ \t]*$', re.DOTALL | re.MULTILINE),
}


def is_at_start(text: str) -> bool:
    return _OPENING.match(text) is not None or any(pattern.match(text) for pattern in _FENCED.values())


def split(text: str) -> tuple[Matter | None, str]:
    """Return a document's front matter, or None, and its body. Raises ValueError with the cause."""
    for language, pattern in _FENCED.items():
        if front := pattern.match(text, endpos=LONGEST):
            try:
                return parse(front[1], language), text[front.end() :]
            except ValueError as error:
                raise ValueError(f"its front matter cannot be read: {error}") from None
    if _OPENING.match(text):  # it may have been about to say that it is a draft
        raise ValueError(f"its front matter is not closed within {LONGEST:,} characters")
    return None, text


def parse(text: str, language: str) -> Matter:
    """Read text in "toml", "json" or else YAML. Raises ValueError."""
    import yaml

    parsers: dict[str, Callable[[str], Any]] = {"toml": tomllib.loads, "json": json.loads}
    try:
        return table(parsers.get(language, _yaml)(text))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ValueError(" ".join(str(error).split())[:200]) from None


def _yaml(text: str) -> Any:
    import yaml

    depth = 0
    for event in yaml.parse(text, yaml.CBaseLoader):  # loading recurses in C, and could run out of stack
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > limits.NESTING:
            raise ValueError(f"it is nested deeper than the limit of {limits.NESTING} levels")
    return yaml.load(text, yaml.CBaseLoader)  # which builds only text, lists and mappings, so 007 stays 007


def table(value: Any) -> Matter:
    """Return a mapping without its nulls and with its keys in lower case. Anything else is empty."""
    items = value.items() if isinstance(value, Mapping) else ()
    return {str(key).lower(): item for key, item in items if item not in (None, "~", "null")}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def text_of(value: Any) -> str:
    """Return a single value as text, and a list or a mapping as ""."""
    return "" if isinstance(value, list | Mapping) else cell(value).strip()


def is_on(value: Any) -> bool:
    return text_of(value).lower() in ("true", "yes", "on", "1")


def is_off(value: Any) -> bool:
    return text_of(value).lower() in ("false", "no", "off", "never")
