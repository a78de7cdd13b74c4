"""One protocol on one log: how a method is measured on it, and how a peer is tuned and remembered."""

import argparse
import dataclasses
import hashlib
import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import peers
from benchmarks.tuning import climb
from cohits.evaluation import Grid, calibration, evaluate, significance
from cohits.evaluation.protocols import Cold, NewArticles, Protocol, Replay
from cohits.evaluation.splits import Split
from cohits.evaluation.tuning import search, with_settings
from cohits.files import replacing
from cohits.graph.arrays import Floats
from cohits.graph.model import Graph
from cohits.scoring import registry
from cohits.scoring.method import Method, Scorer

METRIC = "nDCG@10"
_READERS: dict[str, Any] = {"readers": 1800, "tuning_readers": 1800}
_VIEWS: dict[str, Any] = {"views": 6000, "tuning_views": 6000}
_MINUTES: dict[str, Any] = {"every": "1m", "rebuilds": 1000, "tuning_rebuilds": 1000, **_VIEWS}
WORK: dict[str, tuple[str, Protocol]] = {
    "minute": ("Replay, 1 to 3 articles, every minute", Replay(max_history=3, **_MINUTES)),
    "regulars": ("Replay, any history, every minute", Replay(**_MINUTES)),
    "returning": (
        "Replay, back after 30 minutes, hourly",
        Replay(min_away="30m", rebuilds=None, tuning_rebuilds=None, **_VIEWS),
    ),
    "replay": ("Replay, 1 to 3 articles, hourly", Replay(max_history=3).in_full()),
    "cold": ("Cut to 2 articles", Cold(history=2, lengths=(), **_READERS)),
    "full": ("Full histories", Cold(history=None, lengths=(), **_READERS)),
    "new": ("New articles", NewArticles(**_READERS)),
}
# Each candidate is fitted at each rebuild, so tuning takes a sample of them, and a smaller one where a fit is dear.
_FEW_HOURS: dict[str, Any] = {"every": "1h", "tuning_rebuilds": 24, "tuning_views": 2000}
_MORE_HOURS: dict[str, Any] = {"tuning_rebuilds": 60, "tuning_views": 2000}
_FEW_MINUTES: dict[str, Any] = {"tuning_rebuilds": 150}
_MORE_MINUTES: dict[str, Any] = {"tuning_rebuilds": 400}


@dataclass(frozen=True)
class Calibrated:
    """A method that `evaluate` must not calibrate again."""

    method: Method

    def fit(self, graph: Graph) -> Scorer:
        return self.method.fit(graph)


@dataclass
class Experiment:
    """Every call sees the same cases, so results pair up reader by reader."""

    log: str
    graph: Graph
    work: str
    args: argparse.Namespace
    _kept: dict[str, dict[str, Any]] = dataclasses.field(default_factory=dict, init=False)

    @property
    def protocol(self) -> Protocol:
        return WORK[self.work][1]

    @property
    def by_minute(self) -> bool:
        return isinstance(self.protocol, Replay) and self.protocol.every == "1m"

    def measure(self, name: str, method: Any, part: str | None = None, **options: Any) -> Floats:
        options |= {"seed": self.args.seed, "part": part or self.args.part}
        found = evaluate(self.graph, protocol=self.protocol, methods={name: method}, **options)
        return found.tables[0].measured[name].by_reader[METRIC]

    def calibrated(self) -> Method:
        blend = registry.make("blend", json.loads(self.args.settings))
        return calibration.prepared(blend, getattr(self._split(), self.args.part).training, self.args.seed)

    def contenders(self, grids: dict[str, Grid]) -> dict[str, Grid]:
        """The peers to measure. Rebuilt every minute, a library peer is left out if it is clearly behind: on a
        sample of the development part, the 95% interval of its ratio to the best peer lies wholly below 1.
        """
        if not self.by_minute:
            return grids
        trials = {name: self.peer(name, grid, "sample") for name, grid in grids.items()}
        best = max(trials.values(), key=np.mean)
        behind = {name for name, values in trials.items() if significance.ratio(values, best).high < 1}
        return {name: one for name, one in grids.items() if not (name in behind and isinstance(one.method, peers.Peer))}

    def peer(self, name: str, grid: Grid, part: str | None = None) -> Floats:
        """Each reader's score on a part, or on "sample", after tuning on the development part."""
        part, started = part or self.args.part, time.process_time()
        settings = self._remembered(name, grid, "settings", lambda: self._tune(name, grid))
        method = with_settings(grid.method, settings)
        where = {"part": "development", **_FEW_MINUTES} if part == "sample" else {"part": part}
        values = np.array(self._remembered(name, grid, part, lambda: self.measure(name, method, **where).tolist()))
        figures = f"{values.mean():.4f} {time.process_time() - started:4.0f} s"
        print(f"{self.log:16} {self.work:9} {part:11} {name:20} {figures}  {settings}", file=sys.stderr)
        return values

    def _tune(self, name: str, grid: Grid) -> dict[str, Any]:
        how: dict[str, Any] = {"metric": METRIC, "seed": self.args.seed}
        if not isinstance(self.protocol, Replay):
            part = self._split().development
            slow = isinstance(grid.method, peers.Als | peers.Ease)
            return climb(grid, part, **how) if slow else search(name, grid, part, **how)[0]
        if not isinstance(grid.method, peers.Peer):
            part = self._split(**_MORE_MINUTES if self.by_minute else _MORE_HOURS).development
            return climb(grid, part, **how) if len(grid.stages) > 1 else search(name, grid, part, **how)[0]
        # An hour gives many views for one fit. Only what concerns time is then tuned again by the minute.
        settings = climb(grid, self._split(**_FEW_HOURS).development, **how)
        if self.by_minute:
            again = Grid(with_settings(grid.method, settings), peers.WINDOW, peers.DECAY)
            settings |= climb(again, self._split(**_FEW_MINUTES).development, **how)
        return settings

    def _split(self, **options: Any) -> Split:
        protocol = self.protocol.replaced(**options)
        return protocol.splits(self.graph, np.random.default_rng(self.args.seed))[0]

    def _remembered(self, name: str, grid: Grid, step: str, work_out: Callable[[], Any]) -> Any:
        key = self._key(name, grid)
        kept, path = self._kept.setdefault(key, {}), self.args.cache and Path(self.args.cache, f"{key}.json")
        if path and path.exists():
            kept |= json.loads(path.read_text())
        if step not in kept:
            kept[step] = work_out()
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(path) as file:
                    file.write(json.dumps({"peer": name} | kept).encode())
        return kept[step]

    def _key(self, name: str, grid: Grid) -> str:
        graph, terms = self.graph, self.graph.catalogue.terms
        arrays = [graph.indptr, graph.articles, graph.first, graph.last, graph.catalogue.published]
        if name in (*peers.READ_TEXT, "cohits"):
            arrays += [terms.indptr, terms.indices, terms.data]
        digest = hashlib.sha256(repr((self.protocol, grid, self.args.seed)).encode())
        for array in arrays:
            digest.update(array.astype(np.int64).tobytes())
        return f"{self.log.replace(' ', '-')}-{self.work}-{digest.hexdigest()[:16]}"
