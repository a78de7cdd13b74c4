"""Hugo."""

import re
import unicodedata
from fnmatch import fnmatchcase
from functools import cached_property, partial
from itertools import takewhile
from pathlib import Path
from typing import override

from cohits.ingest.readers.front_matter import Matter, is_off, is_on, listed, table, text_of
from cohits.ingest.readers.static_sites.generator import (
    DATED_NAME,
    Generator,
    Page,
    custom,
    date_parts,
    filled,
    is_within,
    joined,
    matter_in,
    path_of,
)

_DATE_PARTS = {"year": "%Y", "month": "%m", "monthname": "%B", "day": "%d", "weekday": "%w", "weekdayname": "%A",
               "yearday": "%-j", "2006": "%Y", "06": "%y", "01": "%m", "1": "%-m", "02": "%d", "2": "%-d", "Jan": "%b",
               "January": "%B", "15": "%H", "04": "%M", "05": "%S", "20060102": "%Y%m%d"}  # fmt: skip


class Hugo(Generator):
    ADDRESS = "url"

    @override
    def holds(self, path: Path) -> bool:
        folders = (self.content, *self._language_of_folder)
        return any(is_within(path, folder) for folder in folders)

    @override
    def complete(self, page: Page) -> Matter:
        inherited: Matter = {}
        for source in (self.config, *self.sections(page).values()):
            for rule in map(table, reversed(listed(source.get("cascade")))):
                if self._is_target(page, table(rule.pop("target", None) or rule.pop("_target", None))):
                    inherited |= custom(rule.get("params")) | rule
        return inherited | custom(page.matter.get("params")) | page.matter

    @override
    def why_not(self, page: Page) -> str | None:
        build = table(page.matter.get("build") or page.matter.get("_build"))
        if cause := super().why_not(page):
            return cause
        if is_on(page.matter.get("headless")) or is_off(build.get("render")) or build.get("render") == "link":
            return "headless pages"
        return "parts of other pages" if self._is_resource(page) else None

    @override
    def url(self, page: Page) -> str | None:
        language, name = self._language(page)
        config = self.config | table(self._languages.get(language))
        base = text_of(config.get("baseurl"))
        own_host = "baseurl" in table(self._languages.get(language))
        in_subfolder = language != self._default_language or is_on(config.get("defaultcontentlanguageinsubdir"))
        prefix = language if in_subfolder and not own_host else ""
        folders = page.place.parts[len(self._folder(page).parts) : -1]
        section = "".join(folders[:1])
        if given := page.text("url"):
            path = filled(given, self._values(page, name, section)) if ":" in given else given
            path = path and joined("" if given.startswith("/") else prefix, path)
        else:
            if pattern := self._pattern(page, config.get("permalinks"), section):
                path = filled(pattern, self._values(page, name, section))
            else:
                path = joined(*folders, self._slug(page, name) or name, "")
            ugly = config.get("uglyurls")
            if path and (is_on(ugly) or is_on(table(ugly).get(section))):
                path = path.rstrip("/") + ".html"
            path = path and joined(prefix, self._sanitised(path))
        return path and (base.rstrip("/") + path if own_host else joined(path_of(base), path))

    def _slug(self, page: Page, name: str) -> str:
        sources = [text_of(source).lower() for source in listed(table(self.config.get("frontmatter")).get("date"))]
        dated = DATED_NAME.fullmatch(name) if ":filename" in sources else None
        return page.text("slug") or (dated and dated[2]) or ""

    def _values(self, page: Page, name: str, section: str) -> dict[str, str]:
        """Return what each placeholder of a permalink stands for."""
        top, slug = self._folder(page), self._slug(page, name)
        deepest = max((folder for folder in self.sections(page) if folder.parent != top.parent), default=top / section)
        title = page.text("title")
        return date_parts(page.date, _DATE_PARTS) | {
            "section": section,
            "sections": "/".join(deepest.relative_to(top).parts) if deepest.is_relative_to(top) else section,
            "title": title,
            "slug": slug or title,
            **dict.fromkeys(("filename", "contentbasename"), name),
            **dict.fromkeys(("slugorfilename", "slugorcontentbasename"), slug or name),
        }

    def _pattern(self, page: Page, permalinks: object, section: str) -> str:
        if isinstance(permalinks, list):
            fitting = (rule for rule in map(table, permalinks) if self._is_target(page, table(rule.get("target"))))
            return text_of(next(fitting, {}).get("pattern"))
        by_section = table(permalinks) | table(table(permalinks).get("page"))
        return text_of(by_section.get(section.lower() or "/"))

    def _is_target(self, page: Page, target: Matter) -> bool:
        path = joined(page.place.relative_to(self._folder(page)).as_posix().lower())
        facts = {"path": path, "kind": "page", "lang": self._language(page)[0], "environment": "production"}
        return all(_fits(facts[key], text_of(target[key]).lower()) for key in facts.keys() & target.keys())

    def _is_resource(self, page: Page) -> bool:
        """Tell whether it lies in another page's bundle. Elsewhere, an index.md may well have articles beside it."""
        folders = takewhile(lambda folder: self.holds(folder.parent), page.place.parents)
        indexes = (folder / "index.md" for folder in folders if (folder / "index.md").is_file())
        return any(self.configured or is_on(matter_in(index).get("headless")) for index in indexes)

    def _language(self, page: Page) -> tuple[str, str]:
        """Return the page's language, and its name without that."""
        name, _, code = page.path.stem.rpartition(".")
        if name and code.lower() in {*self._languages, self._default_language}:
            return code.lower(), page.place.name if page.is_bundle else name
        return self._language_of_folder.get(self._folder(page), self._default_language), page.place.name

    def _folder(self, page: Page) -> Path:
        """Return the folder of content that has the page."""
        return max(filter(partial(is_within, page.path), self._language_of_folder), default=self.content)

    def _sanitised(self, path: str) -> str:
        if is_on(self.config.get("removepathaccents")):
            path = "".join(part for part in unicodedata.normalize("NFD", path) if unicodedata.category(part) != "Mn")
        kept = (
            it
            for it in path
            if it in "./\\_#+~-@" or it.isspace() or unicodedata.category(it)[0] in "LM" or it.isdecimal()
        )
        path = re.sub(r"(?<![\s/-])\s+(?![\s/-]|$)", "-", "".join(kept))
        path = re.sub(r"\s", "", path).replace("#", "%23")
        return path if is_on(self.config.get("disablepathtolower")) else path.lower()

    @cached_property
    def _languages(self) -> Matter:
        return table(self.config.get("languages"))

    @cached_property
    def _default_language(self) -> str:
        return text_of(self.config.get("defaultcontentlanguage")).lower() or "en"

    @cached_property
    def _language_of_folder(self) -> dict[Path, str]:
        folders = {code: text_of(table(settings).get("contentdir")) for code, settings in self._languages.items()}
        return {self.root / folder: code for code, folder in folders.items() if folder}


def _fits(text: str, glob: str) -> bool:
    """Match a pattern that may have one choice in braces, as in /{news,blog}/**."""
    choice = re.fullmatch(r"(.*?)\{(.*?)\}(.*)", glob)
    globs = [choice[1] + option + choice[3] for option in choice[2].split(",")] if choice else [glob]
    return any(fnmatchcase(text, one) for one in globs)
