"""What each generator must say about a file of its site."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from cohits.errors import InputError
from cohits.ingest.publication import gate_named
from cohits.ingest.readers import front_matter
from cohits.ingest.readers.files import File
from cohits.ingest.readers.front_matter import Matter, table, text_of
from cohits.ingest.timestamps import DateOrder, zone_named

DATED_NAME = re.compile(r"(\d{4}-\d\d?-\d\d?(?:T\d\d:\d\d:\d\d(?:Z|[+-]\d\d:\d\d))?)(?:[ _-]+(.+))?")


@dataclass
class Page:
    path: Path  # absolute
    matter: Matter
    date: datetime | None = None

    @property
    def is_bundle(self) -> bool:
        """It has a folder to itself, whose name it takes."""
        return self.path.name.partition(".")[0] == "index"

    @cached_property
    def place(self) -> Path:
        return self.path.parent if self.is_bundle else self.path.with_suffix("")

    def text(self, key: str) -> str:
        return text_of(self.matter.get(key))


@dataclass
class Generator(ABC):
    """One site. Without a configuration, it has its generator's defaults."""

    ADDRESS: ClassVar[str]  # the key with which a page sets its own
    DATE_ORDER: ClassVar[DateOrder | None] = None

    root: Path
    content: Path  # the folder of its articles
    config: Matter = field(default_factory=dict)
    configured: bool = False
    _sections: dict[Path, dict[Path, Matter]] = field(default_factory=dict, init=False)

    @abstractmethod
    def url(self, page: Page) -> str | None:
        """Return the page's address, or None if that cannot be told."""

    @abstractmethod
    def complete(self, page: Page) -> Matter:
        """Return the page's front matter with what it inherits, and with its lists under the usual keys."""

    def holds(self, path: Path) -> bool:
        """Tell whether a file is where the site keeps its articles."""
        return is_within(path, self.content)

    def why_not(self, page: Page) -> str | None:
        """Return why a file is not a public article, apart from its own flags."""
        return "section pages" if page.path.name.startswith("_index.") else None

    def moment(self, page: Page, date: datetime, zone: tzinfo) -> datetime:
        """Return the page's date as the generator sees it, on a site in `zone`."""
        return date

    @cached_property
    def zone(self) -> tzinfo | None:
        with suppress(InputError):
            return zone_named(name) if (name := text_of(self.config.get("timezone"))) else None
        return None

    def sections(self, page: Page) -> dict[Path, Matter]:
        """Return the front matter of each folder above a page that has an _index.md, the outermost first."""
        return self._sections_to(page.place.parent)

    def _sections_to(self, folder: Path) -> dict[Path, Matter]:
        if folder not in self._sections:
            above = self._sections_to(folder.parent) if folder.parent != folder else {}
            own = self.holds(folder) and matter_in(max(folder.glob("_index.*"), default=None))
            self._sections[folder] = above | {folder: own} if own else above
        return self._sections[folder]


def is_within(path: Path, folder: Path) -> bool:
    """As `Path.is_relative_to`, which makes a path of every parent, and took much of a large site's time."""
    return path.parts[: len(folder.parts)] == folder.parts


def matter_in(path: Path | None) -> Matter:
    """Return the front matter of a file that others inherit from, which is not empty if there is such a file."""
    if path is None or not path.is_file():
        return {}
    try:
        matter, _ = front_matter.split(start_of(path, front_matter.LONGEST))
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    return {"title": ""} | (matter or {})


def custom(values: Any) -> Matter:
    """Return a theme's own keys, without those that would decide what the generator publishes, when and where."""
    ours = ("id", "url", "permalink", "path", "slug", "title", "date")
    return {key: value for key, value in table(values).items() if key not in ours and not gate_named(key)}


def start_of(path: Path, characters: int) -> str:
    with File(path, str(path)).open_text(errors="replace") as text:
        return text.read(characters)


def filled(pattern: str, values: Mapping[str, str]) -> str | None:
    """Return a path from a pattern such as /:year/:title, or None if a placeholder in it has no value."""
    names = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    placeholder = re.compile(rf":({names})(?![a-zA-Z\[]|_[a-z])")
    if re.search(r":\w", placeholder.sub("", pattern)):
        return None
    return joined(placeholder.sub(lambda name: values[name[1]], pattern))


def date_parts(date: datetime | None, formats: Mapping[str, str]) -> dict[str, str]:
    return {name: date.strftime(code) for name, code in formats.items()} if date else {}


def joined(*parts: str) -> str:
    return re.sub("//+", "/", "/" + "/".join(parts))


def path_of(address: str) -> str:
    return re.sub(r"^(\w+:)?//[^/]*", "", address)
