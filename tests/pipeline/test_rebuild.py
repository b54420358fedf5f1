import sqlite3
from contextlib import closing

import pytest
from typer.testing import CliRunner

from citeworthy import Follow, Target, Workspace, WorkspaceError
from citeworthy.cli import app
from citeworthy.model.records import Deletion
from citeworthy.pipeline import versions
from citeworthy.store import derived, rows
from citeworthy.store.passed_over import PassedOver
from tests.support.news import covered, post
from tests.support.streams import ADA, at, doc, make_stream

LINK = ("https://a.example/ferry",)


def query(workspace, sql):
    with closing(sqlite3.connect(workspace.path)) as connection, connection:
        return connection.execute(sql).fetchall()


@pytest.fixture
def other(tmp_path):
    with Workspace(tmp_path / "other.db") as opened:
        yield opened


def test_every_table_is_either_dumped_or_rebuilt(workspace):
    passing = {
        "api_tokens",
        "engine_changes",
        "digest_readers",
        "receipts",
        "revised",
        "sessions",
        "sqlite_sequence",
        "state",
        "strays",
    }
    names = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'search%'"
    assert sorted([*rows.TABLES, *derived.TABLES, *passing]) == sorted(
        name for (name,) in query(workspace, names)
    )


@pytest.mark.parametrize("unjudged", ["ignore", "negative"])
def test_late_targets_and_judgments_end_as_in_a_fresh_import(workspace, other, unjudged):
    stream = make_stream(3, 50, unjudged)
    tagged = [post(f"t{n}", f"Ada Quill #tide {n}", 130 + n) for n in range(6)]
    events = [Follow("a", "b"), *stream.documents, *tagged, *covered("ferry", 140)]
    events.append(post("p", "See this", 141, links=LINK))
    for each in (workspace, other):
        each.configure(unjudged=unjudged, settle_days=1)
    other.add([*stream.targets, *stream.judgments, *events])
    for records in (events, stream.targets, stream.judgments):
        workspace.add(records)
    schema = query(workspace, "SELECT name, sql FROM sqlite_master ORDER BY name")

    workspace.upkeep.rebuild()
    assert workspace.assessments() == other.assessments()
    assert workspace.inbox(search="Quill") == other.inbox(search="Quill") != []
    assert query(workspace, "SELECT name, sql FROM sqlite_master ORDER BY name") == schema
    for each in (workspace, other):
        each.add([doc(500, "Ada Quill has the verdict #tide", time=at(150))])
    assert workspace.assessments() == other.assessments()
    assert workspace.targets() == other.targets()


def test_what_the_desk_was_told_is_not_known_before_its_time(workspace):
    workspace.add([ADA, doc(1, "Ada Quill wins"), doc(2, "Ada Quill wins again")])
    workspace.judge("ada", "1", "vital")
    workspace.add([doc(3, "Ada Quill wins once more"), doc(4, "Ada Quill", time=at(-900))])
    PassedOver(workspace._store.database.connection).add([("4", "ada", at(-800).timestamp())])
    before = workspace.assessments()
    workspace.upkeep.rebuild()
    assert workspace.assessments()[:3] == before[:3]
    workspace.add([doc(5, "Ada Quill")])
    assert workspace.status().outcomes_learned == 2


def test_the_inbox_is_graded_again_with_what_was_judged(workspace):
    workspace.add([ADA, *(doc(n, f"Ada Quill wins {n}") for n in range(4))])
    workspace.judge("ada", "0", "vital")
    scores = "SELECT document, score FROM inbox"
    at_arrival = query(workspace, scores)
    workspace.desk.refresh()
    before = query(workspace, scores)
    workspace.upkeep.rebuild()
    assert query(workspace, scores) == before != at_arrival


def test_gaps_that_retention_left_change_no_time_or_number(workspace):
    texts = ["dull", "Ada Quill", "dull", "dull", "Ada Quill", "dull"]
    workspace.add([ADA, *(doc(n, text, time=at(n * 24 * 60)) for n, text in enumerate(texts))])
    query(workspace, "DELETE FROM documents WHERE record LIKE '%dull%'")
    made = "SELECT document, made FROM assessments"
    before = query(workspace, made), workspace.status()
    workspace.upkeep.rebuild()
    assert (query(workspace, made), workspace.status()) == before


def test_what_happens_during_a_rebuild_is_kept(workspace):
    workspace.add([ADA, *(doc(n, f"Ada Quill and Tam Oar {n}", author=f"a{n}") for n in range(8))])
    workspace.judge("ada", "0", "vital")
    workspace.add([doc(8, "dull"), doc(9, "Ada Quill")])
    turns = []

    def meanwhile(_):
        if turns:
            return
        turns.append(1)
        with Workspace(workspace.path) as editor:
            with pytest.raises(WorkspaceError, match="already"):
                editor.upkeep.rebuild()
            editor.undo("ada", "0")
            editor.judge("ada", "1", "useful")
            editor.desk.mute("author", "a2")
            edited = doc(4, "Only Tam Oar", edited=at(20))
            editor.add([Deletion("3"), edited, doc(10, "Ada Quill, lately")])
            editor.add([Target("tam", "entity", "Tam Oar")])
            query(editor, "DELETE FROM documents WHERE id = '5'")

    workspace.upkeep.rebuild(on_progress=meanwhile)

    def inbox(target):
        return sorted(int(entry.document.id) for entry in workspace.inbox(target))

    assert (turns, inbox("ada"), inbox("tam")) == ([1], [0, 6, 7, 9, 10], [0, 1, 4, 6, 7])
    assert [(each.document.id, each.grade) for each in workspace.judged()] == [("1", "useful")]
    assert query(workspace, "SELECT document, grade FROM outcomes") == [(2, "useful")]


def test_nobody_writes_between_the_last_look_and_the_results(workspace, monkeypatch):
    install = derived.Derived.install

    def raced(self, arrivals):
        with (
            closing(sqlite3.connect(workspace.path, timeout=0)) as connection,
            pytest.raises(sqlite3.OperationalError, match="locked"),
        ):
            connection.execute("BEGIN IMMEDIATE")
        install(self, arrivals)

    monkeypatch.setattr(derived.Derived, "install", raced)
    workspace.add([ADA, doc(1, "Ada Quill")])
    workspace.upkeep.rebuild()
    assert workspace._store.state.position().rebuilds == 1


def test_new_settings_start_a_rebuild_again(workspace, other):
    for each in (workspace, other):
        each.add([ADA, doc(1, "Ada Quill")])
        each.configure(positive="vital" if each is other else None)
    other.upkeep.rebuild()
    with Workspace(workspace.path) as editor:
        workspace.upkeep.rebuild(on_progress=lambda _: editor.configure(positive="vital"))
    assert (workspace.configure(), workspace.assessments()) == (
        other.configure(),
        other.assessments(),
    )


def test_formed_stories_keep_what_the_editor_did_to_them(workspace):
    events = ("ferry", "comet", "strike")
    workspace.add(each for hour, event in enumerate(events) for each in covered(event, hour))
    workspace.add([post("p", "See this", 5, links=LINK)])
    by_event = {e: next(t for t in workspace.targets() if e in t.name) for e in events}
    workspace.judge(by_event["ferry"].id, "p", "vital")
    renamed = workspace.edit(by_event["comet"].id, name="The comet")
    workspace.unwatch(by_event["strike"].id)
    for forms in (True, False):
        workspace.configure(form_stories=forms)
        workspace.upkeep.rebuild()
        assert set(workspace.targets()) == {by_event["ferry"], renamed}
        assert len(workspace.judged(by_event["ferry"].id)) == 1


@pytest.mark.parametrize("change", ["names", "version"])
def test_a_release_with_other_features_rebuilds_once(workspace, monkeypatch, caplog, change):
    workspace.add([ADA, doc(1, "Ada Quill")])
    expected = workspace.assessments()
    query(workspace, "UPDATE assessments SET score = 0")
    if change == "names":
        query(workspace, "UPDATE feature_layouts SET names = 'former_' || names")
    else:
        monkeypatch.setattr(versions, "VERSION", versions.VERSION + 1)
    for command, rebuilds in (("status", 0), ("inbox", 1), ("inbox", 1)):
        assert CliRunner().invoke(app, [command, "--db", str(workspace.path)]).exit_code == 0
        assert caplog.text.count("rebuilding") == rebuilds
    assert workspace.assessments() == expected


def test_a_long_rebuild_tells_the_time_that_is_left(monkeypatch, caplog):
    monkeypatch.setattr(versions, "monotonic", iter([40, 100, 101, 600]).__next__)
    countdown = versions.Countdown(10_000)
    for documents in (1_000, 1_000, 500, 7_500):
        countdown(documents)
    assert caplog.messages == ["2,000 of 10,000 read; about 8 min to go"]
