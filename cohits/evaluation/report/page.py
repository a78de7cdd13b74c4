"""The report's content. It runs the experiments that the evaluation itself did not."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from cohits.errors import InputError
from cohits.evaluation import wording
from cohits.evaluation.findings import Findings
from cohits.evaluation.metrics import METRICS
from cohits.evaluation.protocols import Paper
from cohits.evaluation.report import adjacency, figures
from cohits.evaluation.tables import Table


def render(evaluation: Findings) -> str:
    environment = Environment(
        loader=PackageLoader("cohits.evaluation.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    picture = adjacency.ordered(evaluation.graph, evaluation.seed)
    with figures.style():
        return environment.get_template("page.html").render(
            evaluation=evaluation,
            options=dict(evaluation.protocol),
            paper=_paper(evaluation),
            cold=_cold(evaluation),
            picture=picture,
            figures=figures,
            wording=wording,
            metrics=METRICS,
        )


def _paper(evaluation: Findings) -> dict[str, Any]:
    """Return the tables of the paper's experiment, running it if need be, or the problem that prevents it."""
    paper = evaluation
    if not (evaluation.protocol.name == "paper" and _tuned_as_in_paper(evaluation.tables[0])):
        protocol = (
            evaluation.protocol if isinstance(evaluation.protocol, Paper) else Paper().fitted_to(evaluation.graph)
        )
        try:
            paper = evaluation.rerun(protocol=protocol, methods=None, tune=True)
        except InputError as error:
            return {"problem": str(error)}
    return {"problem": None, "tables": paper.tables, "options": paper.protocol}


def _tuned_as_in_paper(table: Table) -> bool:
    return set(table.settings.get("cohits", ())) == {"mu", "lam"} and table.trials["cohits"][-1].stage == 1


def _cold(evaluation: Findings) -> dict[str, Any]:
    """Return the table with the cold-start curve, running that protocol if need be, or the problem that prevents it."""
    try:
        table = (evaluation if evaluation.protocol.name == "cold" else evaluation.rerun(protocol="cold")).tables[0]
    except InputError as error:
        return {"problem": str(error)}
    if not table.curve:
        return {"problem": "too few readers have a history of any of the lengths asked for"}
    return {"problem": None, "table": table, "readers": next(iter(table.measured.values())).curve["all"].cases}
