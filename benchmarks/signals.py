"""What each of the blend's signals adds: the change in nDCG@10 when its ranker is calibrated and run without it.

COHITS_DATA=data python -m benchmarks.signals
"""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from unittest.mock import patch

from benchmarks import logs
from benchmarks.quality import WORK, Calibrated, Experiment
from cohits.evaluation import significance
from cohits.scoring.blend import features

GROUPS = {name.capitalize(): [name] for name in features.SIGNALS} | {
    "All links": [name for name in features.SIGNALS if name != "text"],
    "All text": ["solve from text", "text", "subject", "terms", "ordinary"],
    "Trends": features.TRENDS,
    "Subject": ["subject", "terms", "ordinary"],
    "Dates": features.DATES,
}
COLUMNS = [("replay", "caixin"), *(("cold", log) for log in logs.LOGS), ("new", "caixin"), ("new", "citeulike-t")]


@contextmanager
def without(names: Sequence[str]) -> Iterator[None]:
    """The signal still helps to fill the shortlist, so this is the least that it adds."""
    rows = [at for at, name in enumerate(features.NAMES) if name.removeprefix("peak ") in names]
    finish = features.Features.finish

    def blinded(self, found, *others):
        finish(self, found, *others)
        found[:, rows] = 0

    with patch.object(features.Features, "finish", blinded):
        yield


def column(experiment: Experiment) -> list[str]:
    def measure(names: Sequence[str]):
        with without(names):
            return experiment.measure("blend", Calibrated(experiment.calibrated()))

    whole = measure([])
    ratios = (significance.ratio(measure(names), whole) for names in GROUPS.values())
    return [f"{one.value - 1:+.1%}{'' if one.low <= 1 <= one.high else ' *'}" for one in ratios]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=("test", "development"), default="development")
    args = parser.parse_args(namespace=argparse.Namespace(seed=0, settings="{}"))
    graphs = {log: logs.load(log) for log in logs.LOGS}
    columns = [column(Experiment(log, graphs[log], work, args)) for work, log in COLUMNS]
    print(f"| Without | {' | '.join(f'{WORK[work][0].split(chr(44))[0]}, {log}' for work, log in COLUMNS)} |")
    print("|---" * (len(COLUMNS) + 1) + "|")
    for name, *cells in zip(GROUPS, *columns, strict=True):
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
