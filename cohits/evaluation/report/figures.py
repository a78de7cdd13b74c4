"""Charts as SVG. Their text stays text, so the browser draws it, in any script."""

import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, pairwise
from typing import Any

import matplotlib.style
import numpy as np
from cycler import cycler
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from cohits.evaluation.report.adjacency import Picture
from cohits.evaluation.significance import Estimate
from cohits.evaluation.tables import Table

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#666666"]
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "cohits",  # the same figures give the same file
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=_COLOURS),
    "legend.frameon": False,
}
_HALF, _WHOLE = 4.3, 8.8  # inches


@contextmanager
def style() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # matplotlib only measures the text
        yield


def ranking(table: Table) -> Markup:
    """Draw each method's deciding metric as a bar with its interval, best first."""
    axes = _axes(_WHOLE, 0.9 + 0.32 * len(table.rows))
    estimates = [row.metrics[table.metric] for row in table.rows]
    colours = [_COLOURS[0]] + ["#b8c4cc"] * (len(estimates) - 1)
    axes.barh(range(len(estimates)), _values(estimates), 0.65, xerr=_margins(estimates), color=colours)
    axes.set_yticks(range(len(estimates)), [_short(row.method) for row in table.rows])
    axes.invert_yaxis()
    axes.set(xlabel=table.metric, xlim=(0, None))
    return _svg(axes)


def tuning(table: Table, setting: str) -> Markup:
    """Draw precision against the values tried for mu or lam, as in the paper's figures 2, 3, 6 and 7."""
    stage, symbol = {"mu": (0, "μ"), "lam": (1, "λ")}[setting]
    trials = [trial for trial in table.trials["cohits"] if trial.stage == stage]
    axes = _axes(_HALF, 2.8)
    for metric, marker in (("P@5", "o"), ("P@10", "s")):
        points = [trial.settings[setting] for trial in trials], [trial.metrics[metric] for trial in trials]
        axes.plot(*points, marker=marker, markersize=4, label=metric, clip_on=False)
    axes.axvline(table.settings["cohits"][setting], color="#888888", linestyle=":", label="chosen")
    axes.set(xlabel=symbol, ylim=(0, 1.1 * axes.get_ylim()[1]))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    return _svg(axes)


def bars(table: Table, metrics: Sequence[str]) -> Markup:
    """Draw a group of bars for each metric, with a bar for each method, as in the paper's figures 4, 5, 8 and 9."""
    axes, rows = _axes(_HALF, 2.8), {row.method: row for row in table.rows}
    width, drawn = 0.8 / len(rows), []
    for index, name in enumerate(table.measured):
        estimates = [rows[name].metrics[metric] for metric in metrics]
        centres = np.arange(len(metrics)) - 0.4 + (index + 0.5) * width
        drawn.append(axes.bar(centres, _values(estimates), 0.9 * width, yerr=_margins(estimates)))
    axes.set_xticks(range(len(metrics)), metrics)
    axes.set_ylim(0, None)
    axes.legend(drawn, map(_short, table.measured), loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    return _svg(axes)


def curve(table: Table) -> Markup:
    """Draw each method's deciding metric against the length of the history."""
    axes, drawn = _axes(_WHOLE, 3.6), []
    for line, marker in zip(table.curve.values(), cycle("os^Dv"), strict=False):
        drawn.append(axes.errorbar(list(line), _values(line.values()), _margins(line.values()), marker=marker))
    axes.set(xlabel="articles in the history", ylabel=table.metric, ylim=(0, None))
    axes.legend(drawn, map(_short, table.curve), loc="upper left", bbox_to_anchor=(1, 1))
    return _svg(axes)


def matrix(picture: Picture) -> Markup:
    """Draw the ordered adjacency matrix, with a line between groups of articles."""
    axes, density, ends = _axes(_WHOLE, 5), picture.density, picture.article_ends
    shade = PowerNorm(0.5, 0, float(np.quantile(density[density > 0], 0.98)))
    extent = 0, picture.readers, ends[-1], 0
    image = axes.imshow(density, cmap="Blues", norm=shade, aspect="auto", interpolation="none", extent=extent)
    axes.hlines(ends[:-1], 0, picture.readers, color="#888888", linewidth=0.5)
    middles = [(start + end) / 2 for start, end in pairwise([0, *ends])]
    axes.set_yticks(middles, [str(number) for number in range(1, len(ends) + 1)])
    axes.set(xlabel="readers", ylabel=f"{ends[-1]:,} articles, by group")
    axes.figure.colorbar(image, label="share of cells with a view", extend="max")
    return _svg(axes)


def _axes(width: float, height: float) -> Axes:
    return Figure((width, height), layout="constrained").add_subplot()


def _values(estimates: Iterable[Estimate]) -> list[float]:
    return [estimate.value for estimate in estimates]


def _margins(estimates: Iterable[Estimate]) -> list[float]:
    return [estimate.high - estimate.value for estimate in estimates]


def _short(name: str) -> str:
    return name if len(name) <= 28 else name[:27] + "…"


def _svg(axes: Axes) -> Markup:
    """Return the figure as markup. It is safe to embed, because matplotlib escapes the text that it writes."""
    file, figure = io.StringIO(), axes.figure
    assert isinstance(figure, Figure)
    figure.savefig(file, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    text = file.getvalue()
    return Markup(text[text.index("<svg") :])
