"""What each of the blend's signals adds: the change in nDCG@10 when its ranker is calibrated and run without it.

COHITS_DATA=data python -m benchmarks.signals
"""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from unittest.mock import patch

from benchmarks import logs
from benchmarks.experiment import WORK, Calibrated, Experiment
from cohits.evaluation import significance
from cohits.scoring.blend import features, signals

_LINKS, _NAMES = [link.name for link in signals.LINK_SIGNALS], [signal.name for signal in signals.SIGNALS]
GROUPS = {
    "Solve": ["solve"],
    "Co-reading": ["co-reading"],
    "Read next": [name for name in _LINKS if name.startswith("read")],
    "Closest readers": ["closest readers"],
    "All links": [*_LINKS, "closest readers", "links of its neighbours"],
    "All text": ["text", "links of its neighbours", "subject", "terms", "ordinary"],
    "Trends": [name for name in _NAMES if name.startswith(("trend", "onward", "opening"))],
    "Dates": ["published after", "published apart"],
}
COLUMNS = [("replay", "caixin"), ("returning", "ebnerd"), *(("cold", log) for log in logs.LOGS), ("new", "caixin")]


@contextmanager
def without(names: Sequence[str]) -> Iterator[None]:
    """The signal still helps to choose the candidates, so this is the least that it adds."""
    rows = [at for at, name in enumerate(features.NAMES) if name.removeprefix("peak ") in names]
    sighted = features.Features.of

    def blinded(*arguments):
        columns, found = sighted(*arguments)
        found[:, rows] = 0
        return columns, found

    with patch.object(features.Features, "of", blinded):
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
    graphs = {log: logs.load(log) for log in {log for _, log in COLUMNS}}
    columns = [column(Experiment(log, graphs[log], work, args)) for work, log in COLUMNS]
    print(f"| Without | {' | '.join(f'{WORK[work][0]}: {log}' for work, log in COLUMNS)} |")
    print("|---" * (len(COLUMNS) + 1) + "|")
    for name, *cells in zip(GROUPS, *columns, strict=True):
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
