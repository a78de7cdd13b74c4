"""Every ```sh and ```python block of the manual runs, unless the line before it says why not."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import cohits
from tests.support.logs import SAMPLE, load_sample

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- not run: .+ -->\n+)?^```(\w+)\n((?s:.*?))^```", re.MULTILINE)


def examples(page, *languages):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    return [(language, code) for excuse, language, code in blocks if not excuse and language in languages]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "sh", "python")], ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    with cohits.open(tmp_path / "cohits.db") as site:
        load_sample(site)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    # The Python blocks of a page share their names, so one process runs all the blocks in order.
    steps = [
        code if language == "python" else f"__import__('subprocess').run(['bash', '-euc', {code!r}], check=True)\n"
        for language, code in examples(page, "sh", "python")
    ]
    done = subprocess.run([sys.executable, "-c", "".join(steps)], cwd=tmp_path, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def test_the_documented_reads_of_a_stored_list(site, request):
    load_sample(site)
    site.refresh()
    page = ROOT / "docs/refresh.md"
    if "://" in site.store.name:
        [[found]] = request.getfixturevalue("neo4j").query(examples(page, "cypher")[0][1], user="reader-17")
    else:
        found = [row[0] for row in site.store.read.db.execute(examples(page, "sql")[0][1], {"user": "reader-17"})]
    assert found == site.stored("reader-17")
    assert len(found) == 10


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
