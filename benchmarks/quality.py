"""The quality table: `blend` against tuned peers, in nDCG@10, through the product's own evaluation.

COHITS_DATA=data python -m benchmarks.quality
"""

import argparse
import dataclasses
import hashlib
import json
import logging
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import logs, peers
from cohits.evaluation import Grid, calibration, evaluate, significance
from cohits.evaluation.protocols import Cold, NewArticles, Protocol, Replay
from cohits.graph.arrays import Floats
from cohits.graph.hops import MatrixHops
from cohits.graph.model import Graph
from cohits.scoring import registry
from cohits.scoring.factors import Mf
from cohits.scoring.method import Method, Scorer

METRIC = "nDCG@10"
READERS: dict[str, Any] = {"readers": 1800, "tuning_readers": 1800}
WORK: dict[str, tuple[str, Protocol]] = {
    "replay": ("Replay, 1 to 3 articles, hourly", Replay(max_history=3).in_full()),
    "cold": ("Cut to 2 articles", Cold(history=2, lengths=(), **READERS)),
    "full": ("Full histories", Cold(history=None, lengths=(), **READERS)),
    "new": ("New articles", NewArticles(**READERS)),
}
ROWS = (*WORK, "subgraph")


@dataclass(frozen=True)
class Calibrated:
    """A method that `evaluate` must not calibrate again, asked on the whole graph or through the expansion."""

    method: Method
    subgraph: bool = False

    def fit(self, graph: Graph) -> Scorer:
        return self.method.fit(graph, MatrixHops(graph) if self.subgraph else None)


@dataclass
class Experiment:
    """One protocol on one log. Every call sees the same cases, so results pair up reader by reader."""

    log: str
    graph: Graph
    work: str
    args: argparse.Namespace

    @property
    def protocol(self) -> Protocol:
        return WORK[self.work][1]

    def measure(self, name: str, method: Any) -> Floats:
        found = evaluate(self.graph, protocol=self.protocol, methods={name: method}, **self._common(self.args.part))
        return found.tables[0].measured[name].by_reader[METRIC]

    def calibrated(self) -> Method:
        split = self.protocol.splits(self.graph, np.random.default_rng(self.args.seed))[0]
        blend = registry.make("blend", json.loads(self.args.settings))
        return calibration.prepared(blend, getattr(split, self.args.part).training, self.args.seed)

    def peer(self, name: str, grid: Grid) -> Floats:
        """Tuned on the development part, then measured. The cache keeps both steps."""
        path = self._cache_file(name, grid)
        kept = json.loads(path.read_text()) if path and path.exists() else {}
        if "settings" not in kept:
            # Each candidate is fitted at each rebuild, so tuning takes a sample of them.
            fewer = {"tuning_rebuilds": 24} if self.work == "replay" else {}
            common = self._common("development") | fewer
            table = evaluate(self.graph, protocol=self.protocol, methods={name: grid}, **common).tables[0]
            kept["settings"] = table.settings[name]
            if not fewer:
                kept["development"] = table.measured[name].by_reader[METRIC].tolist()
        if self.args.part not in kept:
            kept[self.args.part] = self.measure(name, dataclasses.replace(grid.method, **kept["settings"])).tolist()
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(kept))
        values = np.array(kept[self.args.part])
        print(f"{self.log:12} {self.work:7} {name:24} {values.mean():.4f}  {kept['settings']}", file=sys.stderr)
        return values

    def _common(self, part: str) -> dict[str, Any]:
        return {"seed": self.args.seed, "part": part}

    def _cache_file(self, name: str, grid: Grid) -> Path | None:
        if not self.args.cache:
            return None
        graph, terms = self.graph, self.graph.catalogue.terms
        arrays = [graph.indptr, graph.articles, graph.first, graph.catalogue.published]
        if name in (*peers.READ_TEXT, "cohits"):
            arrays += [terms.indptr, terms.indices, terms.data]
        digest = hashlib.sha256(repr((self.protocol, grid, self.args.seed)).encode())
        for array in arrays:
            digest.update(array.astype(np.int64).tobytes())
        return self.args.cache / f"{self.log}-{self.work}-{digest.hexdigest()[:16]}.json"


def rivals(experiment: Experiment) -> Iterator[tuple[str, str, dict[str, Floats]]]:
    """What `blend` is held against: a description, the target, and the candidates of which the best counts."""
    work = experiment.work
    grids = peers.grids(windows=work == "replay")
    if work == "new":
        name = "TF-IDF neighbours"
        yield name, "1.1x", {name: experiment.peer(name, grids[name])}
        return
    target = {"replay": "1.25x", "cold": "1.3x" if experiment.log == "citeulike-t" else "1x", "full": "no loss"}[work]
    yield "best tuned peer", target, {name: experiment.peer(name, grid) for name, grid in grids.items()}
    if work == "replay":
        whole = {f"{name}, whole log": peers.grids(windows=False)[name] for name in ("RP3beta", "ALS")}
        yield "best without a window", "2x", {name: experiment.peer(name, grid) for name, grid in whole.items()}
    if work == "cold":
        grid = Grid(registry.make("cohits"), {"mu": (0.1, 0.5, 0.9)}, {"lam": (0.2, 1.0)})
        yield "cohits", "2x", {"cohits": experiment.peer("cohits", grid)}


def line(experiment: Experiment, against: str, target: str, ours: Floats, theirs: Floats) -> str:
    score, times = significance.mean(ours), significance.ratio(ours, theirs)
    assert times, f"{against} scores 0"
    if target == "no loss":
        met = times.value >= 1 or max(significance.paired_tests(ours - theirs)) >= significance.LEVEL
    else:
        met = times.value >= float(target.removesuffix("x"))
    cells = [
        WORK[experiment.work][0],
        experiment.log,
        f"{len(ours):,}",
        f"{score.value:.3f} ± {score.high - score.value:.3f}",
        against,
        f"{theirs.mean():.3f}",
        f"{times.value:.2f}x ({times.low:.2f} to {times.high:.2f})",
        target,
        "yes" if met else "no",
    ]
    return f"| {' | '.join(cells)} |"


def mf_lines(experiment: Experiment) -> Iterator[str]:
    """`mf` as it comes, against implicit's ALS tuned at the same rank, and with its rank tuned too."""
    mf, any_rank = Mf(), peers.grids(windows=False)["ALS"]
    ours = experiment.measure("mf", mf)
    same_rank = Grid(peers.Als(factors=mf.rank), any_rank.stages[0])
    for name, grid in (("ALS at the same rank", same_rank), ("ALS", any_rank)):
        yield line(experiment, f"{name} (ours: mf)", "0.95x", ours, experiment.peer(name, grid))


def lines(experiment: Experiment) -> Iterator[str]:
    args = experiment.args
    if "mf" in args.rows and experiment.work in ("cold", "full"):
        yield from mf_lines(experiment)
    compared = list(rivals(experiment)) if experiment.work in args.rows else []
    subgraph = "subgraph" in args.rows and experiment.work in ("replay", "cold")
    if args.peers_only or not (compared or subgraph):
        return
    blend = experiment.calibrated()
    ours = experiment.measure("blend", Calibrated(blend))
    for description, target, candidates in compared:
        best = max(candidates, key=lambda name: candidates[name].mean())
        yield line(
            experiment, best if best == description else f"{description}: {best}", target, ours, candidates[best]
        )
    if subgraph:
        through = experiment.measure("blend through the subgraph", Calibrated(blend, subgraph=True))
        yield line(experiment, "itself on the whole graph (ours: through the subgraph)", "0.95x", through, ours)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=(*ROWS, "mf"), default=ROWS, help="mf is only run if named")
    parser.add_argument("--logs", nargs="+", choices=logs.LOGS, default=logs.LOGS)
    parser.add_argument("--part", choices=("test", "development"), default="test", help="tune blend on development")
    parser.add_argument("--settings", default="{}", help="settings of blend, as JSON")
    parser.add_argument("--cache", type=Path, help="keeps the peers' results; empty it when their code changes")
    parser.add_argument("--peers-only", action="store_true", help="fill the cache, and leave blend out")
    parser.add_argument("--threads", type=int, help="limit the threads of linear algebra")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    logging.basicConfig(level=logging.WARNING)
    threadpool_limits(args.threads)

    print("| Work | Log | Readers | Ours | Against | Its nDCG@10 | Ratio (95% interval) | Target | Met |")
    print("|---" * 9 + "|")
    for log in args.logs:
        graph = logs.load(log)
        for work in WORK:
            if graph.timed or work != "replay":
                for text in lines(Experiment(log, graph, work, args)):
                    print(text, flush=True)


if __name__ == "__main__":
    main()
