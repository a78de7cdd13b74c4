"""Which site a file belongs to."""

import os
import re
from contextlib import suppress
from pathlib import Path

from cohits.errors import InputError
from cohits.ingest.readers import front_matter
from cohits.ingest.readers.files import DOCUMENTS, MARKDOWN
from cohits.ingest.readers.front_matter import Matter, text_of
from cohits.ingest.readers.static_sites import jekyll, zola
from cohits.ingest.readers.static_sites.generator import DATED_NAME, Generator, is_within, start_of
from cohits.ingest.readers.static_sites.hugo import Hugo

_LANGUAGES = ("toml", "yaml", "yml", "json")
_CONFIG_CHARACTERS = 1_000_000
_SAMPLE, _SAMPLE_CHARACTERS = 100, 2_000  # of the files that tell Zola from Hugo


class Sites:
    """Finds the sites of the files in one input, and reads each configuration once."""

    def __init__(self, folder: Path | None) -> None:
        """`folder` is the one that the user gave, if any."""
        self._folder = folder and absolute(folder)
        self._found: dict[Path, Generator | None] = {}
        self._guessed: dict[tuple[type, Path], Generator] = {}
        self._is_zola: dict[Path, bool] = {}

    def content(self, paths: list[Path]) -> tuple[Path | None, list[Path]]:
        """Return the folder of articles, if the given one is a whole site, and the files that may be articles."""
        sites = {path: self._configured(absolute(path).parent) for path in paths}
        whole = {
            site.root
            for path, site in sites.items()
            if site and self._folder and is_within(site.root, self._folder) and site.holds(absolute(path))
        }
        kept = [
            path
            for path, site in sites.items()
            if (not site or site.root not in whole or site.holds(absolute(path)))
            and self._is_wanted(absolute(path), site)
        ]
        own = self._configured(self._folder) if self._folder in whole else None
        return own.content if own else None, kept

    def of(self, path: Path, matter: Matter | None) -> Generator | None:
        """Return the site of a document. Without a configuration, its place and its front matter suggest one."""
        site = self._configured(path.parent)
        if site and (site.holds(path) or isinstance(site, jekyll.Jekyll)):
            return site
        if posts := next((folder for folder in path.parents if folder.name in jekyll.POST_FOLDERS), None):
            inside = self._folder and posts.parent.is_relative_to(self._folder)
            return self._guess(jekyll.Jekyll, self._folder if self._folder and inside else posts.parent)
        if matter is None and not path.name.startswith("_index."):
            return None
        # A folder of that name far above the given one is some other thing.
        near = path.parents[: len(path.parts) - len((self._folder or path.parent).parts) + 2]
        root = next((folder for folder in near if folder.name == "content"), self._folder)
        if root is None:
            return None
        if (matter or {}).get("layout") == "post" and DATED_NAME.fullmatch(path.stem):
            return self._guess(jekyll.Jekyll, root)
        if root not in self._is_zola:
            starts = (
                start_of(file, _SAMPLE_CHARACTERS) for file in sorted(root.rglob("*.md"))[:_SAMPLE] if file.is_file()
            )
            self._is_zola[root] = any(
                zola.OWN_LINE.search(re.split(r"\n(?:\+\+\+|---)", text.lstrip())[0]) for text in starts
            )
        return self._guess(zola.Zola if self._is_zola[root] or "path" in (matter or {}) else Hugo, root)

    def _guess(self, generator: type[Generator], root: Path) -> Generator:
        return self._guessed.setdefault((generator, root), generator(root, root))

    def _is_wanted(self, path: Path, site: Generator | None) -> bool:
        """Beside its articles, a site keeps the files that they show or link to."""
        suffix = path.suffix.lower()
        in_bundle = suffix != ".txt" and path.parent != self._folder and (path.parent / "index.md").is_file()
        if suffix in MARKDOWN or not (in_bundle or (site and site.holds(path))):
            return True
        return suffix in DOCUMENTS and front_matter.is_at_start(start_of(path, front_matter.LONGEST))

    def _configured(self, folder: Path) -> Generator | None:
        if folder not in self._found:
            above = self._configured(folder.parent) if folder != folder.parent else None
            # A theme within a site has a configuration too, and often a whole example.
            is_given = above and self._folder and above.root.is_relative_to(self._folder) and above.content.is_dir()
            is_part = above and (is_given or above.holds(folder / "index.md"))
            self._found[folder] = above if is_part else _site_in(folder) or above
        return self._found[folder]


def absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))


def _site_in(folder: Path) -> Generator | None:
    settings = _read(found[0]) if (found := _files(folder, "hugo", "zola")) else None
    if settings is None and (found := _files(folder, "config")):
        with suppress(InputError):  # any program may have a file of this name
            settings = config if (config := _read(found[0])).keys() & {"baseurl", "base_url"} else None
    shared = folder / "config" / "_default"
    for path in _files(shared, "hugo", "config"):
        settings = (settings or {}) | _read(path)
    if settings is None:
        return _jekyll_in(folder)
    settings |= {path.stem: _read(path) for path in _files(shared, "permalinks", "languages", "frontmatter")}
    generator = zola.Zola if "base_url" in settings else Hugo
    return generator(folder, folder / (text_of(settings.get("contentdir")) or "content"), settings, configured=True)


def _jekyll_in(folder: Path) -> Generator | None:
    if not (found := _files(folder, "_config")):
        return None
    config = _read(found[0])
    source = folder / text_of(config.get("source_dir") or config.get("collections_dir"))
    return jekyll.Jekyll(folder, source / "_posts", config, configured=True)


def _files(folder: Path, *names: str) -> list[Path]:
    paths = (folder / f"{name}.{language}" for name in names for language in _LANGUAGES)
    return list(filter(os.path.isfile, paths))


def _read(path: Path) -> Matter:
    try:
        return front_matter.parse(start_of(path, _CONFIG_CHARACTERS), path.suffix[1:])
    except ValueError as error:
        raise InputError(f"{path}: the site's configuration cannot be read: {error}") from None
