"""The label prefix, which lets cohits share a Neo4j database."""

import re

from cohits.errors import InputError


def prefixed(cypher: str, prefix: str) -> str:
    """Put the prefix before our labels.

    It goes into the text, checked, because a label passed as a parameter scans every node.
    """
    if not re.fullmatch(r"([A-Za-z][A-Za-z0-9_]{0,49})?", prefix) or "Cohits" in prefix:
        raise InputError(f"a label prefix is up to 50 letters, digits and _, starting with a letter, not {prefix!r}")
    return re.sub(r":(Cohits[A-Z]\w*|User|Article)\b", rf":{prefix}\1", cypher)
