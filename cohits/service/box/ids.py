"""Visitors' ids, which the service issues and signs, and logged-in readers' tokens, which the site's server signs."""

import base64
import hmac
import secrets
import time
from functools import lru_cache
from typing import Literal, NamedTuple

import jwt

from cohits.errors import InputError
from cohits.graph import visitors
from cohits.options import as_id
from cohits.signing import signature

Kind = Literal["visit", "browser"]
LONGEST_TOKEN_DAYS = 31
_PREFIXES = {"visit": visitors.VISIT, "browser": visitors.BROWSER}
_SECONDS = {"visit": visitors.VISIT_GAP_SECONDS, "browser": visitors.BROWSER_DAYS * 86400}


class VisitorId(NamedTuple):
    kind: str
    name: str  # random

    @classmethod
    def new(cls, kind: Kind, *, counted: bool = True) -> VisitorId:
        """Experiments leave out an id that is not `counted`."""
        # The time comes first so that new readers are neighbours in the store's indexes, which keeps writes cheap.
        name = f"{int(time.time()) // 60:07x}{secrets.token_hex(10)}"
        return cls(kind, name if counted else visitors.UNCOUNTED + name)

    @property
    def reader(self) -> str:
        """The id in the store."""
        return _PREFIXES[self.kind] + self.name


class Signer:
    """A signed id is kind.name.expiry.signature. Each page view renews it."""

    def __init__(self, key: bytes) -> None:
        self._key = key

    def sign(self, visitor: VisitorId) -> str:
        text = f"{visitor.kind}.{visitor.name}.{int(time.time()) + _SECONDS[visitor.kind]}"
        return f"{text}.{self._signature(text).decode()}"

    def read(self, signed: str, *, expired_too: bool = False) -> VisitorId | None:
        """Return the id, if we signed it and it has not expired."""
        text, _, claimed = signed.rpartition(".")
        if not hmac.compare_digest(claimed.encode(), self._signature(text)):
            return None
        kind, name, expiry = text.split(".")
        return VisitorId(kind, name) if expired_too or time.time() < int(expiry) else None

    def _signature(self, text: str) -> bytes:
        return signature(self._key, text.encode(), 18)


class ReaderTokens:
    """A token is a JSON Web Token, signed with HS256, whose `sub` is the reader's id and which has an `exp`."""

    def __init__(self, key: str | None) -> None:
        self._key = key and jwt.PyJWK({"kty": "oct", "k": base64.urlsafe_b64encode(key.encode()).decode()}, "HS256")
        self._claims = lru_cache(20_000)(self._decoded)

    def reader(self, token: str) -> str:
        """Return the reader that a token names, or raise InputError with the cause."""
        reader, expiry = self._claims(token)
        if expiry <= time.time():
            raise InputError("it has expired")
        return reader

    def _decoded(self, token: str) -> tuple[str, float]:
        if not self._key:
            raise InputError("the service has no COHITS_READER_KEY")
        try:
            # A site's ids are often numbers, and its clock may be a little ahead of ours.
            checks = {"require": ["exp", "sub"], "verify_sub": False, "verify_iat": False}
            claims = jwt.decode(token, self._key, ["HS256"], checks)  # type: ignore[arg-type]
            reader, expiry = as_id(claims["sub"]), float(claims["exp"])
        except (jwt.PyJWTError, TypeError, OverflowError, RecursionError) as error:
            raise InputError(str(error).lower()) from None
        if expiry > time.time() + LONGEST_TOKEN_DAYS * 86400:
            raise InputError(f"its exp is in seconds, and at most {LONGEST_TOKEN_DAYS} days ahead")
        if not visitors.can_be_named(reader.strip()):
            raise InputError("its sub cannot be a reader's id")
        return reader.strip(), expiry
