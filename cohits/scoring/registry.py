"""Methods by name. Each is imported only when asked for, to keep commands quick to start."""

import dataclasses
from importlib import import_module
from typing import TYPE_CHECKING, Any

from cohits.errors import InputError

if TYPE_CHECKING:
    from cohits.scoring.method import Method

DEFAULT = "blend"
METHODS = {
    "blend": "blend:Blend",
    "cohits": "paper:CoHits",
    "cohits-iterative": "paper:IterativeCoHits",
    "content": "paper:Content",
    "hits": "paper:Hits",
    "svd": "factors:Svd",
    "mf": "factors:Mf",
    "popular": "baselines:Popular",
    "trending": "baselines:Trending",
}


def make(name: str, settings: dict[str, Any] | None = None) -> "Method":
    """Return the named method, with these settings in place of its defaults."""
    if name not in METHODS:
        raise InputError(f"there is no method {name!r}; choose from {', '.join(METHODS)}")
    module, _, attribute = METHODS[name].partition(":")
    kind = getattr(import_module(f"cohits.scoring.{module}"), attribute)
    known = [field.name for field in dataclasses.fields(kind)]
    if unknown := sorted(set(settings or {}) - set(known)):
        raise InputError(f"{name} has no setting {unknown[0]!r}; it has {', '.join(known) or 'none'}")
    for key, value in (settings or {}).items():
        if isinstance(getattr(kind, key, None), bool) != isinstance(value, bool):
            raise InputError(f"the setting {key} of {name} cannot be {value!r}")
    try:
        return kind(**(settings or {}))
    except TypeError as error:
        raise InputError(f"a setting of {name} has the wrong type: {error}") from error
