"""HTML becomes the text that a reader sees."""

from typing import Any

from lxml import etree

_BLOCKS = {"address", "article", "aside", "blockquote", "br", "dd", "div", "dt", "figcaption", "footer", "h1", "h2",
           "h3", "h4", "h5", "h6", "header", "hr", "li", "p", "pre", "section", "td", "th", "tr"}  # fmt: skip
_UNSEEN = {"script", "style", "template", "noscript", "iframe", "svg", "rt", "rp"}  # the last two hold furigana


def html_to_text(html: str) -> str:
    """Return the visible text, with one line for each paragraph."""
    if "<" in html or "&" in html:
        parser = etree.HTMLParser(target=_Text(), encoding="utf-8", huge_tree=True)
        html = etree.fromstring(b"<body>" + html.replace("\0", "").encode(errors="ignore"), parser)
    lines = (" ".join(filter(None, line.replace("\t", " ").split(" "))).strip() for line in html.split("\n"))
    return "\n".join(filter(None, lines))


class _Text:
    """Collects the parser's events. No tree is built, so depth costs nothing."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._unseen = 0

    def start(self, tag: str, attributes: Any) -> None:
        self._unseen += tag in _UNSEEN
        self._parts.append("\n" if tag in _BLOCKS else "")

    def end(self, tag: str) -> None:
        self._unseen -= tag in _UNSEEN
        self._parts.append("\n" if tag in _BLOCKS else "")

    def data(self, text: str) -> None:
        if not self._unseen:
            self._parts.append(text)

    def close(self) -> str:
        return "".join(self._parts)
