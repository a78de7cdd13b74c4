"""The quality table: `blend` against tuned peers, in nDCG@10, through the product's own evaluation.

COHITS_DATA=data python -m benchmarks.quality
"""

import argparse
import logging
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks import logs, peers
from benchmarks.experiment import WORK, Calibrated, Experiment
from cohits.evaluation import Grid, significance
from cohits.evaluation.protocols import Replay
from cohits.graph.arrays import Floats
from cohits.scoring import registry
from cohits.scoring.factors import Mf

NO_TARGET = "-"
# For each work, its logs and the target on each, against the first of its rivals.
TARGETS = {
    "minute": {"caixin": "1.25x", logs.VISITS: "1.2x"},
    "regulars": {"ebnerd": "1.2x"},
    "returning": {"caixin": "1.2x", "ebnerd": "1.35x"},
    "replay": {"caixin": "1.25x"},
    "cold": dict.fromkeys(logs.LOGS, "1x") | {"citeulike-t": "1.3x"},
    "full": dict.fromkeys(logs.LOGS, "no loss"),
    "new": dict.fromkeys(logs.LOGS, "1.1x"),
}


def rivals(experiment: Experiment) -> Iterator[tuple[str, str, dict[str, Grid]]]:
    """What `blend` is held against: a description, the target, and the candidates of which the best counts."""
    work, target = experiment.work, TARGETS[experiment.work][experiment.log]
    grids = peers.grids(replay=isinstance(experiment.protocol, Replay))
    if not experiment.graph.catalogue.terms.nnz:
        grids = {name: grid for name, grid in grids.items() if name not in peers.READ_TEXT}
    if work == "new":
        yield "TF-IDF neighbours", target, {"TF-IDF neighbours": grids["TF-IDF neighbours"]}
    elif work == "returning":
        yield "trending", target, {"trending": grids["trending"]}
        yield "best tuned peer", NO_TARGET, grids
    else:
        yield "best tuned peer", target, experiment.contenders(grids)
    if work == "replay":
        whole = peers.grids(replay=True, windows=False)
        yield "best without a window", "2x", {f"{name}, whole log": whole[name] for name in ("RP3beta", "ALS")}
    if work == "cold":
        yield "cohits", "2x", {"cohits": Grid(registry.make("cohits"), {"mu": (0.1, 0.5, 0.9)}, {"lam": (0.2, 1.0)})}


def line(experiment: Experiment, against: str, target: str, ours: Floats, theirs: Floats) -> str:
    score, times = significance.mean(ours), significance.ratio(ours, theirs)
    assert times, f"{against} scores 0"
    if target == "no loss":
        met = times.value >= 1 or max(significance.paired_tests(ours - theirs)) >= significance.LEVEL
    else:
        met = target == NO_TARGET or times.value >= float(target.removesuffix("x"))
    cells = [
        WORK[experiment.work][0],
        experiment.log,
        f"{len(ours):,}",
        f"{score.value:.3f} ± {score.high - score.value:.3f}",
        against,
        f"{theirs.mean():.3f}",
        f"{times.value:.2f}x ({times.low:.2f} to {times.high:.2f})",
        target,
        NO_TARGET if target == NO_TARGET else "yes" if met else "no",
    ]
    return f"| {' | '.join(cells)} |"


def mf_lines(experiment: Experiment) -> Iterator[str]:
    """`mf` as it comes, against implicit's ALS tuned at the same rank, and with its rank tuned too."""
    mf, any_rank = Mf(), peers.grids(replay=False)["ALS"]
    ours = experiment.measure("mf", mf)
    same_rank = Grid(peers.Als(factors=mf.rank), any_rank.stages[0])
    for name, grid in (("ALS at the same rank", same_rank), ("ALS", any_rank)):
        yield line(experiment, f"{name} (ours: mf)", "0.95x", ours, experiment.peer(name, grid))


def lines(experiment: Experiment) -> Iterator[str]:
    args = experiment.args
    if "mf" in args.rows and experiment.work in ("cold", "full"):
        yield from mf_lines(experiment)
    if experiment.work not in args.rows:
        return
    compared = list(rivals(experiment))
    if args.peers_only:
        for _, _, grids in compared:
            for name, grid in grids.items():
                for part in ("development", "test"):
                    experiment.peer(name, grid, part)
        return
    ours = experiment.measure("blend", Calibrated(experiment.calibrated()))
    for description, target, grids in compared:
        candidates = {name: experiment.peer(name, grid) for name, grid in grids.items()}
        best = max(candidates, key=lambda name: candidates[name].mean())
        yield line(
            experiment, best if best == description else f"{description}: {best}", target, ours, candidates[best]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=(*WORK, "mf"), default=WORK, help="mf is only run if named")
    parser.add_argument("--logs", nargs="+", choices=logs.ALL, default=logs.ALL)
    parser.add_argument("--part", choices=("test", "development"), default="test", help="tune blend on development")
    parser.add_argument("--settings", default="{}", help="settings of blend, as JSON")
    parser.add_argument("--cache", type=Path, help="keeps the peers' results; empty it when their code changes")
    parser.add_argument("--peers-only", action="store_true", help="fill the cache for both parts, and leave blend out")
    parser.add_argument("--threads", type=int, help="limit the threads of linear algebra")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    logging.basicConfig(level=logging.WARNING)
    threadpool_limits(args.threads)

    print("| Work | Log | Readers | Ours | Against | Its nDCG@10 | Ratio (95% interval) | Target | Met |")
    print("|---" * 9 + "|")
    load = cache(logs.load)
    for work, targets in TARGETS.items():
        for log in targets:
            if log in args.logs:
                for text in lines(Experiment(log, load(log), work, args)):
                    print(text, flush=True)


if __name__ == "__main__":
    main()
