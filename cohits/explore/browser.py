"""The queries and the style sheet for Neo4j Browser."""

import re
from collections.abc import Sequence
from pathlib import Path

from cohits.graph.stores.labels import prefixed

Value = str | Sequence["Value"]
_HERE = Path(__file__).parent


def names() -> list[str]:
    """List the names of the queries that ship with cohits."""
    return sorted(path.stem for path in (_HERE / "queries").glob("*.cypher"))


def query(name: str, prefix: str = "", **values: str) -> str:
    """Return the named query, with the store's label prefix and with these values for its parameters."""
    return filled((_HERE / "queries" / f"{name}.cypher").read_text("utf-8"), prefix, **values)


def style(prefix: str = "") -> str:
    """Return the GraSS style sheet, with the store's label prefix."""
    sheet = (_HERE / "cohits.grass").read_text("utf-8")
    return re.sub(r"(?<=node\.)\w+", lambda label: prefixed(f":{label[0]}", prefix)[1:], sheet)


def filled(cypher: str, prefix: str, **values: Value) -> str:
    """Return a query that is ready to paste, with literals in place of its parameters.

    The values go in last and in one pass, so that nothing in them is taken for a label or a parameter.
    """
    literals = {f"${name}": literal(value) for name, value in values.items()}
    return re.sub(r"\$\w+", lambda parameter: literals.get(parameter[0], parameter[0]), prefixed(cypher, prefix))


def literal(value: Value) -> str:
    """Write a string, or nested lists of strings, as a Cypher literal."""
    if isinstance(value, str):
        return f"'{''.join(map(_escaped, value))}'"
    return f"[{', '.join(map(literal, value))}]"


def _escaped(character: str) -> str:
    if character in "\\'":  # never as \u0027, which Cypher decodes before it looks for the end of the string
        return "\\" + character
    if character.isprintable():
        return character
    units = character.encode("utf-16-be").hex()
    return "".join(f"\\u{units[start : start + 4]}" for start in range(0, len(units), 4))
