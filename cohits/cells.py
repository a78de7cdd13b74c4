"""Keeps users' text from acting as a formula in a spreadsheet, or as a command in a terminal."""

import re

_STARTS = tuple("=+-@\t\r\n＝＋－＠")
_HARMLESS_ID = re.compile(r"[+\-@][\w.\-]*")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def text_cell(text: str) -> str:
    return f"'{text}" if text.lstrip(" ").startswith(_STARTS) else text


def id_cell(one: str) -> str:
    """Programs read ids back, so one such as -x7 or @kim, which can call nothing, stays as typed."""
    cell = text_cell(one)
    return one if cell is not one and _HARMLESS_ID.fullmatch(one) else cell


def printable(text: str) -> str:
    return _CONTROLS.sub(lambda control: control[0].encode("unicode_escape").decode(), text)
