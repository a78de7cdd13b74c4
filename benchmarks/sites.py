"""The logs that are timed, as files, stores and graphs, each made when first asked for."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import cohits
from benchmarks import logs, simulate
from cohits.graph.model import Graph
from cohits.scoring.method import Method
from cohits.tasks.lists import configured

SIMULATED = {
    "1x": {"scale": 1},
    "10x": {"scale": 10},
    "1x without times": {"scale": 1, "timed": False},
    "long texts": {"scale": 2.5, "articles": 5000, "words": 120, "timed": False},
}


@dataclass
class Sites:
    kept: Path
    scratch: Path
    chosen: list[str] | None

    def among(self, *names: str) -> list[str]:
        return [name for name in names if self.chosen is None or name in self.chosen]

    def files(self, name: str) -> simulate.Files:
        if name not in SIMULATED:
            return simulate.Files(logs.folder(name) / "articles.csv", logs.folder(name) / "views.csv")
        folder = self.kept / name
        files = simulate.Files(folder / "articles.csv", folder / "views.csv", folder / "more-views.csv")
        return files if files.more_views.exists() else simulate.write(folder, **SIMULATED[name])

    def store(self, name: str) -> Path:
        """Loaded, calibrated and refreshed."""
        path = self.kept / f"{name}.db"
        if not path.exists():
            with cohits.open(path) as site:
                site.ingest(self.files(name).articles, self.files(name).views)
                site.refresh()
        return path

    def copy(self, name: str) -> Path:
        source, target = self.store(name), self.empty()
        for suffix in ("", ".cache"):
            shutil.copy(f"{source}{suffix}", f"{target}{suffix}")
        return target

    def empty(self) -> Path:
        for old in self.scratch.glob("work.db*"):
            old.unlink()
        return self.scratch / "work.db"

    def loaded(self, name: str) -> tuple[Graph, Method]:
        """The graph in memory, and the calibrated blend."""
        with cohits.open(self.store(name)) as site:
            return site.snapshots.pull().graph, configured("blend", site.store.read.metadata())
