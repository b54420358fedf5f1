import json
import subprocess
import sys

import pytest

from citeworthy import InputError, evaluate, replay_shortlists
from tests.support.forums import weekly, write_dataset
from tests.support.streams import write_lines


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    stream, deadlines = weekly(8)
    folder = write_dataset(tmp_path_factory.mktemp("forum") / "whole", stream, deadlines)
    return stream, deadlines, folder, list(replay_shortlists(folder))


def test_closed_editions_teach_the_editors_taste(replayed):
    *_, first, _, _, _, _, _, _, last = replayed[-1]
    assert first.documents[0] != "w0t0/0"
    assert last.documents[0] == "w7t0/0"
    assert not any(id.endswith("t0/0") for id in last.documents[1:])


def test_cutting_the_stream_at_a_deadline_changes_no_shortlist(replayed, tmp_path):
    stream, deadlines, _, run = replayed
    cut = write_dataset(tmp_path / "cut", stream.until(deadlines[3]), deadlines[:4])
    assert list(replay_shortlists(cut, batch_size=7)) == run[:4]


def test_a_workspace_that_has_read_on_gives_the_same_past_shortlist(replayed, workspace):
    _, deadlines, folder, run = replayed
    workspace.import_files(folder)
    shortlist = workspace.editions.shortlist(until=deadlines[4])
    assert [item.lead.id for item in shortlist.items] == run[4].documents


def test_evaluate_agrees_with_the_independent_scorer(replayed, shared, tmp_path):
    *_, folder, run = replayed
    path = write_lines(tmp_path / "run.jsonl", run)
    theirs = subprocess.check_output([sys.executable, shared / "tools/score.py", folder, path])
    assert evaluate(folder, path) == pytest.approx(json.loads(theirs), abs=1e-4)


def test_a_run_that_looks_ahead_is_refused(replayed, tmp_path):
    *_, folder, run = replayed
    path = write_lines(tmp_path / "run", [{"deadline": run[0].deadline, "documents": ["w3t0/0"]}])
    with pytest.raises(InputError, match="no document from before"):
        evaluate(folder, path)
