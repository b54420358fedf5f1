import json
import os
import signal
import subprocess
import sys

import pytest

from citeworthy import Workspace, replay
from citeworthy.cli import terminal
from citeworthy.model.batching import BATCH_SIZE
from tests.support.streams import ADA, START, doc, make_stream, write_lines


def json_lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.slow
def test_an_editors_day(cli, tmp_path):
    (tmp_path / "news.csv").write_text(
        "id;date;title;text\n1;13.02.2024;Ada Quill resigns;Ada Quill left.\n"
        "2;14.02.2024;;AQX [b]\n"
    )
    assert "Imported 2 documents" in cli("import", "news.csv").stdout
    assert "1 candidate " in cli("watch", "add", "Ada Quill").stdout
    assert "2 candidates" in cli("watch", "edit", "ada-quill", "--alias", "AQX").stdout
    assert "Ada Quill (also AQX)" in cli("watch", "list").stdout
    shown = cli("inbox").stdout
    assert (
        shown.index("Ada Quill resigns") < shown.index("named in the headline") < shown.index("[b]")
    )
    cli("judge", "Ada Quill", "1", "VITAL")
    assert [entry["document"]["id"] for entry in json_lines(cli("inbox", "--json"))] == ["2"]
    assert (
        "misses after 3 days"
        in cli("settings", "--unjudged", "negative", "--settle-days", 3).stdout
    )
    cli("watch", "remove", "AQX")
    assert "1 vital" in cli("status").stdout


@pytest.mark.slow
def test_a_workspace_fed_a_dataset_prints_what_replay_does(cli, tmp_path):
    folder = make_stream(6, size=50).write(tmp_path / "dataset")
    cli("replay", folder, "--out", "run.jsonl")
    cli("--db", "a.db", "import", folder)
    assert cli("scores", "--db", "a.db").stdout == (tmp_path / "run.jsonl").read_text() != ""


def test_a_bad_line_is_told_and_the_rest_kept(cli, tmp_path):
    path = write_lines(tmp_path / "d.jsonl", [doc(1, "Ada Quill"), "oops", doc(3, "Ada Quill")])
    write_lines(tmp_path / "t.jsonl", [ADA])
    assert "d.jsonl, line 2: not a JSON object" in cli("import", path.name, status=1).stderr
    assert json_lines(cli("status", "--json"))[0]["documents"] == 2
    cli("scan", "--targets", "t.jsonl", "--out", "run", path, status=1)
    assert len((tmp_path / "run").read_text().splitlines()) == 2
    assert [line["id"] for line in json_lines(cli("convert", path, status=1))] == ["1", "3"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("import missing.csv", "cannot read missing.csv"),
        ("status --db typo.db", "no workspace at typo.db"),
        ("status --db kept", "not a database"),
        ("replay nowhere --out kept", "dataset.toml"),
        ("replay dataset --method magic --out kept", "choose from default, rule"),
        ("replay dataset --out no/such/run", "cannot write no/such/run"),
        ("replay dataset --out dataset/judgments.jsonl", "one of the inputs"),
        ("scan --targets dataset/targets.jsonl --out kept missing", "cannot read missing"),
        ("evaluate dataset missing", "cannot read missing"),
        ("demo --db kept", "exists already"),
    ],
)
def test_a_failure_is_one_message_and_harms_nothing(cli, tmp_path, arguments, message):
    make_stream(6, size=9).write(tmp_path / "dataset")
    (tmp_path / "kept").write_text("precious " * 99)
    [line] = cli(*arguments.split(), status=1).stderr.splitlines()
    assert message in line
    assert (tmp_path / "kept").read_text() == "precious " * 99
    assert {path.name for path in tmp_path.iterdir()} <= {"dataset", "kept", "default.db"}


@pytest.mark.slow
def test_a_run_behind_a_link_is_replaced_only_by_a_whole_one(cli, tmp_path):
    make_stream(6, size=9).write(tmp_path / "dataset")
    (tmp_path / "kept").write_text("precious")
    (tmp_path / "link").symlink_to("kept")
    cli("replay", "dataset", "--method", "magic", "--out", "link", status=1)
    assert (tmp_path / "kept").read_text() == "precious"
    cli("replay", "dataset", "--out", "link")
    printed = cli("replay", "dataset", "--out", "/dev/stdout").stdout
    assert (tmp_path / "kept").read_text() == printed != ""


def test_a_private_file_stays_so_when_it_is_replaced(cli, tmp_path):
    documents = write_lines(tmp_path / "d", [doc(1, "Ada Quill")])
    (out := tmp_path / "out").touch(0o600)
    cli("scan", "--targets", write_lines(tmp_path / "t", [ADA]), documents, "--out", out)
    assert (out.stat().st_mode & 0o777, out.read_text().count("\n")) == (0o600, 1)


def test_standard_output_by_its_name_adds_to_the_shells_file(tmp_path):
    inputs = write_lines(tmp_path / "t", [ADA]), write_lines(tmp_path / "d", [doc(1, "Ada Quill")])
    command = [sys.executable, "-m", "citeworthy", "scan", "--out", "/dev/stdout", "--targets"]
    (log := tmp_path / "log").write_text("earlier\n")
    with log.open("a") as file:
        subprocess.run([*command, *inputs], stdout=file, check=True)
    assert log.read_text() == 'earlier\n{"target":"ada","document":"1"}\n'


def test_text_from_a_stream_cannot_drive_the_terminal(cli, tmp_path):
    hostile = "\x1b[2J\x9b1m\u202e"
    document = doc(1, f"Ada Quill {hostile}", title=hostile, author=hostile, url=hostile)
    cli("import", write_lines(tmp_path / "d", [document]), write_lines(tmp_path / "t", [ADA]))
    shown = cli("inbox").stdout
    assert "Ada Quill" in shown
    assert not set(shown) & set("\x1b\x9b\u202e")


def test_long_work_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr(terminal, "monotonic", iter([0, 1, 10]).__next__)
    reporter = terminal.Reporter()
    reporter.advance(500)
    reporter.advance(500)
    assert capsys.readouterr() == ("", "1,000 documents read, 100 a second\n")


def test_help_and_status_load_no_heavy_library(tmp_path):
    Workspace(os.environ["CITEWORTHY_DB"]).close()
    command = [sys.executable, "-X", "importtime", "-m", "citeworthy", "status"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not any(library in imports for library in ("numpy", "scipy", "lightgbm"))


@pytest.mark.slow
def test_an_import_that_was_killed_goes_on_to_the_same_scores(tmp_path):
    stream = make_stream(7, size=140)
    # These fill the first batch, and cost no training.
    time = stream.documents[119].time
    stream.documents[120:120] = [doc(1_000 + n, "", time=time) for n in range(BATCH_SIZE - 120)]
    folder = stream.write(tmp_path / "dataset")
    # It dies with its second batch written, but not committed.
    script = f"""
import os, citeworthy
workspace = citeworthy.Workspace("killed.db")
def die_at_commit(sql):
    if sql.startswith("COMMIT"):
        os.kill(os.getpid(), 9)
def after_a_batch(_):
    workspace._store.database.connection.set_trace_callback(die_at_commit)
workspace.import_files({str(folder)!r}, on_progress=after_a_batch)
"""
    died = subprocess.run([sys.executable, "-c", script], cwd=tmp_path)
    assert died.returncode == -signal.SIGKILL
    with Workspace(tmp_path / "killed.db") as workspace:
        assert workspace.import_files(folder).documents == 20
        assert workspace.assessments(START) == list(replay(folder))
