"""The evaluation protocols by name. Each is a way to hold out part of a log."""

import dataclasses
from typing import Any

from cohits.errors import InputError
from cohits.evaluation.protocols.base import Protocol
from cohits.evaluation.protocols.cold import Cold
from cohits.evaluation.protocols.new_articles import NewArticles
from cohits.evaluation.protocols.paper import Paper
from cohits.evaluation.protocols.replay import Replay

PROTOCOLS: dict[str, type[Protocol]] = {kind.name: kind for kind in (Paper, Cold, Replay, NewArticles)}


def make(name: str, options: dict[str, Any]) -> Protocol:
    """Return the named protocol, with these options in place of its defaults."""
    if name not in PROTOCOLS:
        raise InputError(f"there is no protocol {name!r}; choose from {', '.join(PROTOCOLS)}")
    known = [field.name for field in dataclasses.fields(PROTOCOLS[name])]
    if unknown := sorted(set(options) - set(known)):
        raise InputError(f"the {name} protocol has no option {unknown[0]!r}; it has {', '.join(known)}")
    return PROTOCOLS[name](**options)
