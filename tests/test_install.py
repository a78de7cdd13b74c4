"""The package as a user gets it: in a new environment, with no extras, outside the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def call(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    call(sys.executable, "-m", "venv", "env", cwd=folder)
    shutil.copytree(ROOT / "cohits", folder / "source/cohits")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder / "source")
    for step in ("init", "add .", "-c user.name=test -c user.email=test@example.org commit -m copy"):
        call("git", *step.split(), cwd=folder / "source")
    return folder


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_demo_runs_once_installed(home, origin):
    package = f"git+{(home / 'source').as_uri()}"
    if origin == "wheel":
        call(sys.executable, "-m", "build", "--wheel", "--outdir", "dist", "source", cwd=home)
        [package] = (home / "dist").glob("*.whl")
    call(home / "env/bin/pip", "uninstall", "--yes", "cohits", cwd=home)
    call(home / "env/bin/pip", "install", "--quiet", "--no-compile", package, cwd=home)
    assert "Refreshed 150 lists" in call(home / "env/bin/cohits", "demo", cwd=home)
    refused = subprocess.run([home / "env/bin/cohits", "serve"], cwd=home, capture_output=True, text=True)
    assert "'serve' extra" in refused.stderr
