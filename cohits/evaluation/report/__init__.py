"""One self-contained HTML page about an evaluation."""

from importlib.util import find_spec
from pathlib import Path

from cohits.errors import InputError, MissingExtraError
from cohits.evaluation.findings import Findings
from cohits.files import replacing


def prepare(folder: Path) -> None:
    """Fail now, and not after the long work, if no report can be written there."""
    if not (find_spec("matplotlib") and find_spec("jinja2")):
        raise MissingExtraError("plot")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the report's folder {folder}: {error.strerror}") from error


def write_report(evaluation: Findings, folder: Path) -> Path:
    prepare(folder)
    from cohits.evaluation.report.page import render  # imports matplotlib and jinja2, which are optional

    for name, text in (("evaluation.json", evaluation.to_json()), ("report.html", render(evaluation))):
        with replacing(folder / name) as file:
            file.write(text.encode())
    return folder / "report.html"
