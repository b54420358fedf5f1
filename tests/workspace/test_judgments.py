"""Judgments as events, and the promise that one which is undone was never made."""

import json
import random
import sqlite3
from contextlib import closing

import pytest

from citeworthy import GRADES, InputError, Judgment, NotFoundError, Target, Workspace
from citeworthy.pipeline.intake import Intake
from citeworthy.ranking.learner import LearnedRanker
from tests.support.streams import ADA, at, doc, make_stream


@pytest.fixture
def desk(workspace):
    workspace.add([ADA, *(doc(n, f"Ada Quill wins {n}", author="a") for n in range(4))])
    return workspace


def inbox(workspace):
    return [(e.target.id, e.document.id, e.score, e.grade) for e in workspace.inbox(limit=999)]


def test_undo_takes_back_one_event_and_never_another_editors(desk):
    ann = desk.judge("ada", "1", "vital", editor="ann")
    bob = desk.judge("ada", "1", "vital", editor="bob")
    assert (ann.id, bob.id, bob.editor) == (1, 2, "bob")
    with pytest.raises(InputError, match="by ann"):
        desk.undo(id=ann.id, editor="bob")
    assert desk.undo("ada", "1", editor="bob") == "vital"
    for editor in ("bob", ""):
        with pytest.raises(InputError, match="by ann"):
            desk.undo("ada", "1", editor=editor)
    with pytest.raises(NotFoundError, match="already"):
        desk.undo(id=bob.id, editor="bob")
    with pytest.raises(NotFoundError, match="no judgment of yours"):
        desk.undo(editor="bob")
    for id in (3, 0, 10**30):
        with pytest.raises(NotFoundError, match="no judgment with"):
            desk.undo(id=id)
    assert [(each.id, each.editor) for each in desk.judged()] == [(ann.id, "ann")]
    desk.judge("ada", "1", "neutral", editor="bob")
    assert desk.undo(editor="ann") == "neutral"
    log = [(e.editor, e.grade, e.withdraws) for e in desk.judgments.events(after=1)]
    assert log == [
        ("bob", "vital", None),
        ("bob", None, 2),
        ("bob", "neutral", None),
        ("ann", None, 1),
    ]


def test_a_repeated_command_is_one_judgment_but_each_tab_has_its_own(desk):
    assert desk.judge("ada", "1", "vital") == desk.judge("ada", "1", "vital")
    one, other = (desk.judge("ada", "2", "vital", grace=True) for _ in range(2))
    assert (desk.undo(id=other.id), desk.undo(id=one.id)) == ("vital", None)


def test_a_batch_is_made_and_withdrawn_as_one(desk):
    before, batch = inbox(desk), [Judgment("ada", n, "vital") for n in "012"]
    with pytest.raises(NotFoundError):
        desk.judgments.record_batch([*batch, Judgment("ada", "9", "vital")], "May")
    first, *_ = desk.judgments.record_batch(batch, "May", editor="ann")
    desk.undo(id=first.id, editor="ann")
    with pytest.raises(InputError, match="by ann"):
        desk.judgments.withdraw_batch("May", editor="bob")
    assert [e.document for e in desk.judgments.withdraw_batch("May", editor="ann")] == ["1", "2"]
    assert inbox(desk) == before


def test_a_second_import_does_not_bring_back_what_was_undone(desk):
    desk.add([Judgment("ada", "3", "vital")])
    desk.undo("ada", "3", editor="ann")
    assert "undone" in desk.add([Judgment("ada", "3", "vital")]).notes[0]
    assert desk.judged() == []


def test_events_survive_a_dump(desk, tmp_path):
    desk.judge("ada", "0", "vital", editor="ann", grace=True)
    desk.judge("ada", "1", "garbage", editor="bob")
    desk.judge("ada", "2", "useful")
    desk.undo(editor="bob")
    desk.add([doc(9, "Ada Quill", author="a")])
    with Workspace(tmp_path / "restored.db") as restored:
        restored.upkeep.restore(desk.upkeep.dump(tmp_path / "all.jsonl").path)
        assert restored.judgments.events() == desk.judgments.events()
        assert (restored.judged(), inbox(restored)) == (desk.judged(), inbox(desk))


@pytest.mark.parametrize("seed", range(2))
def test_undo_gives_the_workspace_in_which_the_judgment_was_never_made(tmp_path, seed):
    rng = random.Random(seed)
    stream = make_stream(seed, 36, rng.choice(["ignore", "negative"]))
    late = Target("verdict", "entity", "verdict")
    with Workspace(tmp_path / "a.db") as workspace, Workspace(tmp_path / "b.db") as twin:
        for each in (workspace, twin):
            each.configure(unjudged=stream.unjudged, settle_days=0.2)
            each.add([*stream.targets, *stream.judgments[:3], *stream.documents[:12]])
        steps = ["mistake", "judge", "judge", "watch", 12, 20, 28]
        rng.shuffle(steps)
        for step in steps:
            pair, grade = rng.choice(inbox(twin))[:2], rng.choice(GRADES)
            options = {"editor": step, "grace": rng.random() < 0.5}
            inbox(workspace)
            if step == "mistake":
                mistake = workspace.judge(*pair, rng.choice(["garbage", "vital"]), **options)
            for each in (workspace, twin):
                if step == "judge":
                    each.judge(*pair, grade, **options)
                elif step == "watch":
                    each.add([late])
                elif step != "mistake":
                    each.add(stream.documents[step : step + 8])
        assert inbox(workspace) != inbox(twin)
        workspace.undo(id=mistake.id, editor="mistake")
        assert inbox(workspace) == inbox(twin)
        assert workspace.assessments() == twin.assessments()
        assert workspace.unjudged() == twin.unjudged()


def test_an_undo_before_the_next_document_reads_nothing_again(desk):
    before = inbox(desk), desk.unjudged()
    desk.judge("ada", "0", "garbage")
    assert inbox(desk) != before[0][1:]
    desk.undo()
    assert (inbox(desk), desk.unjudged()) == before
    assert desk._store.state.position().rebuilds == 0


def test_in_a_large_workspace_undo_unlearns_at_once_and_is_made_exact_later(desk, tmp_path):
    with Workspace(desk.upkeep.backup(tmp_path / "twin.db")) as twin:
        desk.upkeep.largest_repair = 0
        desk.judge("ada", "0", "garbage")
        for each in (desk, twin):
            each.add([doc(5, "Ada Quill wins", author="a")])
        desk.undo()
        assert inbox(desk) == inbox(twin)
        assert desk.assessments() != twin.assessments()
        desk.upkeep.largest_repair = None
        assert desk.assessments() == twin.assessments()


def test_a_running_engine_consumes_another_connections_judgments(desk, monkeypatch):
    intake = Intake(desk._store)

    def read(number):
        intake.add_documents([(1, doc(number, "Ada Quill wins", author="a"))], print)
        return intake.engine()

    engine = read(10)
    with Workspace(desk.path) as editor:
        editor.judge("ada", "1", "vital")
        editor.judge("ada", "2", "neutral")
        editor.undo()
        editor.desk.mute("author", "b")
        editor.inbox(search="wins")
        # The inbox has trained the ranker that the engine needs next.
        with monkeypatch.context() as patch:
            patch.delattr(LearnedRanker, "untrained")
            assert read(11) is engine
        assert engine.position.trained_on == 1
        editor.watch("Bo Marlin")
        assert read(12) is not engine


def test_settings_are_json_in_the_database(workspace):
    workspace.configure(settle_days=3)
    workspace.upkeep.keep_days(float("inf"))
    with closing(sqlite3.connect(workspace.path)) as connection:
        stored = dict(connection.execute("SELECT key, value FROM state"))
    assert (json.loads(stored["settings"])["settle_days"], stored["keep days"]) == (3, '"inf"')
    assert workspace.upkeep.keep_days() == float("inf")


@pytest.mark.parametrize(
    "url",
    [
        "https://spam.example:8443/a",
        "https://m.spam.example/a",
        "https://www.google.com/url?q=https%3A%2F%2Fspam.example%2Fa",
    ],
)
def test_a_mute_goes_by_the_site_that_a_link_leads_to(workspace, url):
    other = doc(2, "Ada Quill", url="https://google.com/a", time=at(2))
    workspace.add([ADA, doc(1, "Ada Quill", url=url), other])
    assert workspace.desk.mute("site", url).name == "spam.example"
    assert [entry.document for entry in workspace.inbox()] == [other]
