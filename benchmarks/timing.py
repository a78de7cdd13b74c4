"""Timing two things in turn, and the table that says how they compare."""

import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

COHITS = Path(sys.executable).with_name("cohits")
HEADER = "| Work | Log | cohits | Against | Its time | Times as fast | Target | Met |\n" + "|---" * 8 + "|"

# A process starts with its parent's peak memory on record, so a small one stands between.
_LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss)
sys.exit(bool(status))
"""


@dataclass
class Times:
    seconds: list[float] = field(default_factory=list)
    peak: float = 0  # bytes: a command's own, or what a call added to this process

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    def __str__(self) -> str:
        unit, size = ("s", 1) if self.median >= 0.1 else ("ms", 1e3) if self.median >= 1e-3 else ("µs", 1e6)
        spread = f" ±{(max(self.seconds) - min(self.seconds)) / 2 / self.median:.0%}" if len(self.seconds) > 1 else ""
        return f"{self.median * size:.3g} {unit}{spread}" + (f", {self.peak / 1e6:,.0f} MB" if self.peak > 5e6 else "")


@dataclass
class Command:
    """Timed as a whole process."""

    words: list

    def run(self) -> tuple[float, float]:
        launcher = [sys.executable, "-S", "-c", _LAUNCHER]
        done = subprocess.run([*launcher, *map(str, self.words)], capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        seconds, kilobytes = done.stdout.split()
        return float(seconds), int(kilobytes) * 1024


def in_turn(*works: Callable | Command, repeats: int, before: Callable | None = None, each: int = 1) -> list[Times]:
    """Alternate, so that a busy moment of the machine falls on all. A work may stand for `each` calls."""
    results = [Times() for _ in works]
    for _ in range(repeats):
        for work, times in zip(works, results, strict=True):
            if before:
                before()
            seconds, peak = work.run() if isinstance(work, Command) else _call(work)
            times.seconds.append(seconds / each)
            times.peak = max(times.peak, peak)
    return results


def row(work: str, log: str, ours: Times, against: str, theirs: Times, target: float | None) -> str:
    """`target` is how many times as fast ours must be: 0.5 means within twice the other's time."""
    ratio = theirs.median / ours.median
    verdict = (
        ["", ""] if target is None else [f"{target:.2g}" if target < 100 else "100", "yes" if ratio >= target else "no"]
    )
    return f"| {' | '.join([work, log, str(ours), against, str(theirs), f'{ratio:.3g}', *verdict])} |"


def _call(work: Callable) -> tuple[float, float]:
    status = Path(f"/proc/{os.getpid()}/status")

    def memory(name: str) -> float:
        return int(re.search(rf"{name}:\s+(\d+)", status.read_text())[1]) * 1024 if status.exists() else 0

    if status.exists():
        status.with_name("clear_refs").write_text("5")  # forget the peak so far
    held, start = memory("VmRSS"), time.perf_counter()
    work()
    return time.perf_counter() - start, memory("VmHWM") - held
