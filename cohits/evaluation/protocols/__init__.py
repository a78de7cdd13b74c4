"""The evaluation protocols by name. Each is a way to hold out part of a log."""

from typing import Any

from cohits.evaluation.protocols.base import Protocol
from cohits.evaluation.protocols.cold import Cold
from cohits.evaluation.protocols.new_articles import NewArticles
from cohits.evaluation.protocols.paper import Paper
from cohits.evaluation.protocols.replay import Replay
from cohits.options import refuse_unknown

PROTOCOLS: dict[str, type[Protocol]] = {kind.name: kind for kind in (Paper, Cold, Replay, NewArticles)}


def make(name: str, options: dict[str, Any]) -> Protocol:
    """Return the named protocol, with these options in place of its defaults."""
    refuse_unknown(options, PROTOCOLS[name].model_fields, f"the {name} protocol")
    return PROTOCOLS[name](**options)
