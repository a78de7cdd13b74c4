"""Forgotten readers. Only a salted hash of each id is kept, which is enough to know the id when it comes again."""

import hashlib
import re
from collections.abc import Iterable

from cohits.graph.stores.interface import Metadata, Reads

# The places where an id may stand in a longer text: between a table's separators, between words, or before a suffix.
_PIECES = [
    re.compile(r"[^,;|\t]+"),
    re.compile(r"""[^\s,;|'"`/\\:=?&]+"""),
    re.compile(r"(?<![^\s/\\])[^\s/\\]{1,200}?(?=\.\w{1,7}(\.(gz|bz2|xz))?[:,])"),
]
_QUOTATION = re.compile(r"""(?<!\w)b?(['"`])(?:\\.|(?!\1).)*(\1|$)""", re.MULTILINE)


def without_quotations(message: str) -> str:
    """Return a message without the values that it quotes, any of which could be a reader's id or a part of one."""
    return _QUOTATION.sub("'...'", message)


def salted(salt: str, user: str) -> str:
    return hashlib.sha256(f"{salt}:{user}".encode(errors="replace")).hexdigest()


def forgotten_among(reads: Reads, metadata: Metadata, users: Iterable[str]) -> set[str]:
    """Return those of these readers who have been forgotten."""
    if not metadata.salts:
        return set()
    hashes = {salted(salt, user): user for user in set(users) for salt in metadata.salts.split()}
    return {hashes[digest] for digest in reads.forgotten(list(hashes))}


class Forgotten:
    """Holds the hashes of all forgotten ids in memory, for searching files and messages."""

    def __init__(self, reads: Reads) -> None:
        self._salts = reads.metadata().salts.split()
        self._hashes = set(reads.forgotten()) if self._salts else set()

    def __bool__(self) -> bool:
        return bool(self._hashes)

    def __contains__(self, user: object) -> bool:
        return any(salted(salt, str(user)) in self._hashes for salt in self._salts)

    def removed_from(self, text: str) -> str:
        """Return the text without any forgotten id that stands in it as a cell, a word or a file's name."""
        if text.strip() in self:
            return ""
        for pieces in _PIECES:
            text = pieces.sub(lambda piece: "" if piece[0].strip() in self else piece[0], text)
        return text
