import csv
import io
import json
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from cohits.cli import COMMANDS, main
from tests.support.logs import SAMPLE, run


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command in a folder whose default store holds the sample, and gives its code, output and log."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        return main(list(map(str, arguments))), *capsys.readouterr()

    assert call("ingest", "--articles", SAMPLE / "articles.csv", "--views", SAMPLE / "views.csv")[0] == 0
    return call


@pytest.mark.parametrize("command", COMMANDS)
def test_help_loads_nothing_heavy(command):
    script = "import sys, cohits.cli\ntry: cohits.cli.main(sys.argv[1:])\nfinally: print('numpy' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, command, "--help"], capture_output=True, text=True)
    assert "--store" in done.stdout
    assert done.stdout.endswith("False\n")


def test_the_three_formats_agree(cli):
    items = json.loads(cli("recommend", "reader-17", "--format", "json", "-k", 3, "--explain")[1])
    rows = list(csv.DictReader(io.StringIO(cli("recommend", "reader-17", "--format", "csv", "-k", 3)[1])))
    table = cli("recommend", "reader-17", "-k", 3)[1]
    assert [item["rank"] for item in items] == [1, 2, 3]
    assert [(item["article_id"], item["score"]) for item in items] == [
        (r["article_id"], float(r["score"])) for r in rows
    ]
    assert all(item["title"] in table and item["reasons"] for item in items)


def test_a_reader_without_history_is_told_on_standard_error(cli):
    code, output, log = cli("recommend", "nobody", "--format", "json", "--method", "cohits")
    assert (code, json.loads(output)[0]["basis"]) == (0, "popular")
    assert "most read" in log


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["recommend", "--read", "nope"], "no article 'nope'"),
        (["recommend"], "name a reader"),
        (["recommend", "u", "-k", "0"], "-k 0 should be"),
        (["recommend", "u", "--store", "typo.db"], "no store at typo.db"),
        (["status", "--store", SAMPLE / "views.csv"], "not a database"),
        (["ingest"], "nothing to load"),
        (["ingest", "--views", "missing.csv"], "missing.csv"),
        (["ingest", "--views", SAMPLE / "articles.csv"], "user_id"),
        (["refresh", "--every", "often"], "not a duration"),
        (["refresh", "--every", "1h", "--output", "nowhere/x.csv"], "no folder"),
        (["hide", "nope"], "no article 'nope'"),
        (["similar", "--user", "nobody"], "no views"),
        (["prune"], "either"),
        (["export", "--output", "nowhere/x.jsonl"], "nowhere/x.jsonl"),
    ],
)
def test_bad_input_gets_one_message(cli, arguments, cause):
    code, output, log = cli(*arguments)
    assert code
    assert not output
    assert log.startswith("cohits: ")
    assert cause in log


def test_a_title_stays_text_in_a_spreadsheet_and_a_terminal(cli, tmp_path):
    title = "=1+1 \x1b[2J\x9b[bold]<script>"
    (tmp_path / "odd.jsonl").write_text(json.dumps({"article_id": "odd", "title": title, "category": "odd"}))
    cli("ingest", "--articles", "odd.jsonl")
    table, sheet, data = (
        cli("recommend", "u", "--category", "odd", "--format", f)[1] for f in ("table", "csv", "json")
    )
    assert "[bold]<script>" in table
    assert not {"\x1b", "\x9b"} & set(table + sheet + data)
    assert next(csv.DictReader(io.StringIO(sheet)))["title"].startswith("'=1+1")
    assert json.loads(data)[0]["title"] == title


def test_status_fails_for_a_monitor(cli):
    assert cli("status", "--max-list-age", "1h")[0] == 1
    cli("refresh")
    code, output, _ = cli("status", "--max-list-age", "1h", "--format", "json")
    assert (code, json.loads(output)["lists"]) == (0, 150)
    assert cli("status", "--max-view-age", "1h")[0] == 1


def test_a_dry_run_makes_no_store(cli, tmp_path):
    assert "755 views" in cli("ingest", "--views", SAMPLE / "views.csv", "--dry-run", "--store", "new.db")[1]
    assert not (tmp_path / "new.db").exists()


def test_the_demo_leaves_a_sites_store_alone(cli, tmp_path):
    (tmp_path / "views.csv").write_text("user_id,article_id\nu,x\n")
    cli("ingest", "--views", "views.csv", "--store", "mine.db")
    assert cli("demo", "--store", "mine.db")[0] == 2


def test_the_demo_runs_on_each_store(address):
    done = run("demo", "--store", address)
    assert done.returncode == 0
    assert "Refreshed 150 lists" in done.stdout


def test_sigterm_stops_a_command_even_if_its_first_exception_is_lost(cli, monkeypatch):
    def stubborn(args):
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGTERM)
        time.sleep(20)

    monkeypatch.setattr("cohits.cli.stopping._PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr("cohits.cli.status.run", stubborn)
    assert cli("status")[0] == 143
