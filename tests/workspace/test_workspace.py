import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from citeworthy import InputError, Judgment, NotFoundError, Target, Workspace, WorkspaceError
from citeworthy.store.schema import MIGRATIONS
from tests.support.streams import ADA, at, doc, make_stream, write_lines


def inbox_ids(workspace, target=None):
    return sorted(entry.document.id for entry in workspace.inbox(target))


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return [line for line in connection.iterdump() if "engine_changes" not in line]


def test_importing_twice_changes_nothing(workspace, tmp_path):
    folder = make_stream(4, size=40).write(tmp_path / "dataset")
    undated = write_lines(
        tmp_path / "undated", [Judgment("ada", "1", g) for g in ("vital", "neutral")]
    )
    first = workspace.import_files(folder, undated)
    before = dump(workspace.path)
    second = workspace.import_files(folder, undated)
    assert dump(workspace.path) == before
    assert (first.documents, second.documents, second.judgments) == (40, 0, 0)
    assert second.unchanged == first.documents + first.targets + first.judgments
    assert workspace.status().settings.unjudged == "negative"


def test_a_dataset_does_not_change_the_settings_of_work_in_hand(workspace, tmp_path):
    workspace.add([doc(99, "Earlier work")])
    report = workspace.import_files(make_stream(4, size=5).write(tmp_path / "dataset"))
    assert workspace.status().settings.unjudged == "ignore"
    assert "keeps its own" in report.notes[0]


def test_a_new_or_edited_target_is_matched_at_once(workspace):
    workspace.add([doc(1, "Ada Quill spoke"), doc(2, "The Scribe spoke"), doc(3, "The Scribe")])
    assert workspace.watch("Ada Quill").id == "ada-quill"
    assert inbox_ids(workspace) == ["1"]
    workspace.edit("ada quill", add_aliases=["The Scribe"])
    assert inbox_ids(workspace) == ["1", "2", "3"]
    workspace.judge("The Scribe", "2", "vital")
    workspace.edit("ada-quill", remove_aliases=["The Scribe"])
    assert inbox_ids(workspace) == ["1"]
    assert workspace.status().judged == {"vital": 1}


def test_an_edit_leaves_the_scores_of_unchanged_matches(workspace):
    workspace.add([ADA, *(doc(n, "Ada Quill spoke", author="a") for n in range(5))])
    workspace.judge("ada", "0", "garbage")
    workspace.inbox()
    before = workspace.assessments()
    workspace.edit("ada", url="https://wiki.example/Ada", add_aliases=["The Scribe"])
    assert workspace.assessments() == before


def test_a_shared_surname_follows_who_is_watched(workspace):
    workspace.add([ADA, doc(1, "Bo Quill spoke")])
    workspace.watch("Bo Quill")
    assert workspace.unjudged() == {"bo-quill": 1}
    workspace.unwatch("Bo Quill")
    assert workspace.unjudged() == {"ada": 1}


def test_judgments_outlast_their_target(workspace):
    workspace.add([ADA, doc(1, "Ada Quill"), doc(2, "Ada Quill")])
    workspace.judge("ada", "1", "vital")
    workspace.unwatch("ada")
    workspace.add([doc(3, "Ada Quill")])
    assert (workspace.targets(), workspace.inbox()) == ([], [])
    workspace.add([ADA])
    assert inbox_ids(workspace) == ["2", "3"]


def test_the_latest_judgment_stands(workspace):
    workspace.add([ADA, doc(1, "Ada Quill"), Judgment("ada", "1", "vital", at(9))])
    workspace.add([Judgment("ada", "1", "garbage", at(5))])
    assert workspace.status().judged == {"vital": 1}
    for grade in ("neutral", "useful", "neutral"):
        workspace.judge("ada", "1", grade)
        assert workspace.status().judged == {grade: 1}
    assert "overruled" in workspace.add([Judgment("ada", "1", "useful")]).notes[0]


def test_a_judgment_waits_for_its_document(workspace):
    workspace.add([ADA, Judgment("Ada Quill", "1", "vital")])
    assert workspace.status().awaiting_documents == 1
    workspace.add([doc(1, "No name here"), doc(2, "Ada Quill")])
    status = workspace.status()
    assert (status.awaiting_documents, status.outcomes_learned) == (0, 1)


def test_judgments_made_after_the_last_document_count_in_the_inbox(workspace):
    workspace.add([ADA, *(doc(n, "Ada Quill", author="a") for n in range(4))])
    workspace.add([Judgment("ada", str(n), "garbage", at(50)) for n in range(3)])
    [entry] = workspace.inbox()
    assert entry.score < entry.score_at_arrival == workspace.assessments()[-1].score
    assert workspace.inbox() == [entry]
    assert workspace.inbox(at_least="vital") == []


def test_a_long_gap_is_believed_at_the_second_document(workspace):
    story = Target("s", "story", "New", time=at(9_000))
    workspace.add([story, doc(1, "Old"), doc(9_000, "First", story="s")])
    assert (workspace.status().clock, inbox_ids(workspace)) == (at(1), ["9000"])
    assert len(workspace.assessments(since=at(8_000))) == 1
    workspace.add([doc(9_001, "Second")])
    assert workspace.status().clock == at(9_001)


@pytest.mark.parametrize("year", [2025, 9999])
def test_a_mistyped_year_does_not_move_the_clock(workspace, year):
    misdated = doc(2, "Ada Quill", time=datetime(year, 1, 1, tzinfo=UTC))
    report = workspace.add([ADA, doc(1, "Ada Quill"), misdated, doc(3, "Ada Quill")])
    assert "dated far ahead: 1." in report.notes[0]
    assert workspace.status().clock == at(3)
    assert misdated in [entry.document for entry in workspace.inbox()]


def test_clashes_and_unknown_targets_are_told_with_their_lines(workspace, tmp_path):
    documents = write_lines(tmp_path / "d", [doc(1, "One"), doc(1, "One more"), doc(2, "Two")])
    judgments = write_lines(tmp_path / "j", [Judgment("who", n, "vital") for n in "12"])
    problems = []
    report = workspace.import_files(documents, judgments, on_problem=problems.append)
    assert (report.documents, report.judgments) == (2, 0)
    assert [(p.file, p.line) for p in problems] == [(str(judgments), 1), (str(documents), 2)]


def test_mistakes_harm_nothing(workspace, tmp_path):
    twins = [Target(f"bank{n}", "entity", f"Bank {n}", aliases=("ADB",)) for n in (1, 2)]
    workspace.add([ADA, *twins, doc(1, "Ada Quill")])
    good = write_lines(tmp_path / "good", [doc(2, "Ada Quill")])
    before = dump(workspace.path)
    for error, message, mistake in [
        (InputError, "cannot read", lambda: workspace.import_files(good, tmp_path / "missing")),
        (InputError, "already watched", lambda: workspace.watch("Ada", id="ada")),
        (InputError, "name is empty", lambda: workspace.watch(" - ")),
        (InputError, "alias is empty", lambda: workspace.watch("Bo", aliases=[" "])),
        (NotFoundError, "no watched target", lambda: workspace.inbox("\udcff")),
        (InputError, "aliases", lambda: workspace.watch("Bo", aliases="not a list")),
        (InputError, "not one of", lambda: workspace.judge("ada", "1", "superb")),
        (InputError, "settle_days", lambda: workspace.configure(settle_days=-1)),
        (NotFoundError, "no watched target", lambda: workspace.inbox("nobody")),
        (NotFoundError, "bank1, bank2", lambda: workspace.unwatch("ADB")),
        (NotFoundError, "no document", lambda: workspace.judge("ada", "7", "vital")),
        (NotFoundError, "no alias", lambda: workspace.edit("ada", remove_aliases=["X"])),
    ]:
        with pytest.raises(error, match=message):
            mistake()
    assert dump(workspace.path) == before


def test_another_writer_between_batches_is_noticed(workspace):
    def meanwhile(_):
        with Workspace(workspace.path) as other:
            other.add([ADA])

    documents = [doc(n, "Ada Quill" if n in (0, 600) else "Nothing") for n in range(601)]
    workspace.add(documents, on_progress=meanwhile)
    assert inbox_ids(workspace) == ["0", "600"]


def test_a_migration_is_run_once_and_keeps_what_was_stored(workspace, monkeypatch):
    workspace.add([ADA, doc(1, "Ada Quill")])
    steps = [*MIGRATIONS, lambda c: c.execute("ALTER TABLE documents ADD COLUMN extra")]
    monkeypatch.setattr("citeworthy.store.database.MIGRATIONS", steps)
    for _ in range(2):
        with Workspace(workspace.path) as upgraded:
            assert (upgraded.status().format, inbox_ids(upgraded)) == (len(steps), ["1"])


def test_a_failed_migration_leaves_the_file_as_it_was(workspace, monkeypatch):
    before = dump(workspace.path)
    steps = [lambda c: c.execute("DROP TABLE judgments"), lambda c: c.execute("nonsense")]
    monkeypatch.setattr("citeworthy.store.database.MIGRATIONS", [*MIGRATIONS, *steps])
    with pytest.raises(WorkspaceError):
        Workspace(workspace.path)
    assert dump(workspace.path) == before


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 999", "newer version"), ("PRAGMA application_id = 1", "not a Cite")],
)
def test_a_file_that_is_not_ours_to_open_is_left_untouched(tmp_path, statement, message):
    path = tmp_path / "other.db"
    Workspace(path).close()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(statement)
    before = path.read_bytes()
    with pytest.raises(WorkspaceError, match=message):
        Workspace(path)
    assert path.read_bytes() == before
