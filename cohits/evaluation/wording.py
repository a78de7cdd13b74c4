"""Results as words and cells of text, for the terminal and the report alike."""

from cohits.evaluation.metrics import METRICS
from cohits.evaluation.significance import Comparison, Estimate
from cohits.evaluation.tables import Table

Cells = list[dict[str, str]]  # rows, each from column heading to text


def verdict(table: Table) -> str:
    best = table.rows[0]
    score = best.metrics[table.metric].value
    setting = f"For {table.title} ({table.readers:,} reader{'s' * (table.readers != 1)})"
    if not score:
        return f"{setting}, every method scores 0 in {table.metric}, so this log cannot tell them apart."
    against = table.against_others(best.method)
    if not against:
        return f"{setting}, {best.method} scores {score:.3f} in {table.metric}."
    second = against[0]
    if abs(second.difference.value) < 1e-12:
        lead = f"level with {second.baseline}"
    elif second.improvement:
        lead = f"{second.improvement.value:,.{int(second.improvement.value < 10)}f}% above {second.baseline}"
    else:
        lead = f"where {second.baseline} scores 0"
    close = [one.baseline for one in against if not one.significant]
    if not close:
        trust = "Its lead over every other method is too large to be chance."
    elif len(close) == len(against):
        trust = "No lead is large enough to rule out chance."
    else:
        trust = f"Its lead over {_listed(close)} could be chance; its lead over the rest is real."
    return f"{setting}, {best.method} does best: {table.metric} {score:.3f}, {lead}. {trust}"


def score_cells(table: Table) -> Cells:
    return [
        {"method": row.method}
        | {metric: f"{row.metrics[metric].value:.3f}" for metric in METRICS}
        | {"coverage": f"{row.coverage:.0%}"}
        for row in table.rows
    ]


def comparison_cells(comparisons: list[Comparison]) -> Cells:
    return [
        {
            "against": one.baseline,
            "difference": _with_interval(one.difference, "+.3f"),
            "improvement": _with_interval(one.improvement, "+,.0f", "%") if one.improvement else "-",
            "Wilcoxon p": _p_value(one.wilcoxon_p),
            "t-test p": _p_value(one.t_test_p),
            "real": "yes" if one.significant else "no",
        }
        for one in comparisons
    ]


def curve_cells(table: Table) -> Cells:
    return [
        {"method": name} | {length: f"{point.value:.3f}" for length, point in line.items()}
        for name, line in table.curve.items()
    ]


def tuned_settings(table: Table) -> str:
    return "; ".join(
        f"{name} {', '.join(f'{setting}={value}' for setting, value in chosen.items())}"
        for name, chosen in table.settings.items()
    )


def _with_interval(estimate: Estimate, spec: str, unit: str = "") -> str:
    return f"{estimate.value:{spec}}{unit} ({estimate.low:{spec}} to {estimate.high:{spec}})"


def _p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _listed(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
