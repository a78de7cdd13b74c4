"""One self-contained HTML page about an evaluation."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from cohits.errors import InputError, MissingExtraError
from cohits.files import replacing

if TYPE_CHECKING:
    from cohits.evaluation.results import Evaluation


def prepare(folder: Path) -> None:
    """Fail now, and not after the long work, if no report can be written there."""
    if not (find_spec("matplotlib") and find_spec("jinja2")):
        raise MissingExtraError("plot")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the report's folder {folder}: {error.strerror}") from error


def write_report(evaluation: "Evaluation", folder: Path) -> Path:
    prepare(folder)
    from cohits.evaluation.report.page import render

    for name, text in (("evaluation.json", evaluation.to_json()), ("report.html", render(evaluation))):
        with replacing(folder / name) as file:
            file.write(text.encode())
    return folder / "report.html"
