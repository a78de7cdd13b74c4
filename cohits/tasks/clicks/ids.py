"""A list's id says what the list was, under our signature. So giving a list writes nothing."""

import base64
import hmac
import itertools
import os
import secrets
from collections.abc import Collection, Sequence
from typing import NamedTuple

import orjson

from cohits.errors import InputError
from cohits.graph.stores.interface import Metadata
from cohits.signing import signature
from cohits.times import HOUR, now

VALID_HOURS = 24
MOST_POSITIONS = 100  # of one list, that are counted
MOST_CHARACTERS = 400_000  # of an id


class Shown(NamedTuple):
    """What an id holds. It names no reader."""

    placement: str  # empty for a list that follows no saved placement
    variant: str  # the placement whose rules made it
    experiment: str  # the id of the experiment that it counts for, if any
    articles: list[str]
    on_trial: list[int]  # the positions of those that are, counted from 0
    hour: int  # in which it was given
    issuer: str  # with `number`, it tells this list from any other
    number: int

    @property
    def expired(self) -> bool:
        return now() // HOUR > self.hour + VALID_HOURS


class _Issuer:
    """Numbers this process's lists in order, so that a bit is enough to remember that one was counted."""

    def __init__(self) -> None:
        self.renew()
        if hasattr(os, "register_at_fork"):  # Windows has no fork
            os.register_at_fork(after_in_child=self.renew)

    def renew(self) -> None:
        self.name, self.numbers = secrets.token_hex(6), itertools.count()


_issuer = _Issuer()


def issue(metadata: Metadata, slot: tuple[str, str, str], articles: Sequence[str], on_trial: Collection[str]) -> str:
    """Return a new id for a list, or nothing for an empty one. `slot` has the first three fields of `Shown`."""
    if not (articles := articles[:MOST_POSITIONS]):
        return ""
    tried = [at for at, article in enumerate(articles) if article in on_trial] if on_trial else []
    which = now() // HOUR, _issuer.name, next(_issuer.numbers)
    text = base64.urlsafe_b64encode(orjson.dumps((*slot, articles, tried, *which))).rstrip(b"=")
    return (text + b"." + _signature(metadata, text)).decode()


def read(metadata: Metadata, list_id: str) -> Shown:
    """Return what an id holds, or raise InputError."""
    text, _, claimed = list_id.encode(errors="replace").rpartition(b".")
    if not hmac.compare_digest(claimed, _signature(metadata, text)):
        raise InputError("that is not the id of a list from this store")
    return Shown(*orjson.loads(base64.urlsafe_b64decode(text + b"==")))


def _signature(metadata: Metadata, text: bytes) -> bytes:
    # The store's id is random, is shown nowhere, and is in no backup. So a restored store counts no list again.
    return signature(metadata.store_id.encode(), text, 15)
