import random
import sqlite3
import time
from contextlib import closing
from math import inf

import pytest
from typer.testing import CliRunner

from citeworthy import Follow, InputError, Target, Workspace
from citeworthy.cli import app
from citeworthy.model.clock import wall_clock
from citeworthy.model.records import DAY, Like
from citeworthy.model.sources import SourceOptions
from citeworthy.store.passed_over import PassedOver
from tests.support.news import article, covered, filler, post
from tests.support.servers import Server
from tests.support.services import item, rss
from tests.support.streams import ADA, at, doc, write_lines


@pytest.fixture
def wait(monkeypatch):
    """Moves the machine's clock on by some days."""
    real, passed = time.time, []
    monkeypatch.setattr(wall_clock, "now", lambda: real() + sum(passed) * DAY)
    return passed.append


@pytest.fixture
def workspace(workspace):
    """Most tests add their documents directly, so those must expire."""
    workspace.upkeep.prune_imports(True)
    return workspace


def column(workspace, query):
    with closing(sqlite3.connect(workspace.path)) as connection, connection:
        return [row[0] for row in connection.execute(query)]


def dismiss(workspace):
    """Grade every candidate garbage, whatever the ranker made of it."""
    assert column(workspace, "UPDATE assessments SET score = 0, grade = 'garbage' RETURNING 1")
    with workspace._store.database.writing():
        workspace._store.inbox.admit(0)


def ids(workspace):
    return column(workspace, "SELECT id FROM documents ORDER BY number")


def test_what_the_editor_has_worked_on_stays(workspace, wait):
    text = " ".join(filler(0, 80))
    copies = [doc(n, text, title="Wire", url=f"https://s{n}.example/") for n in (4, 5)]
    workspace.add([ADA, *(doc(n, f"nothing {n}") for n in range(4)), *copies])
    workspace.editions.keep("1")
    workspace.editions.drop("2")
    workspace.publishing.references.correct("3", title="A better title")
    workspace.pages.verdicts.prefer_copy("5")
    wait(31)
    assert (workspace.upkeep.prune(), ids(workspace)) == (2, list("1235"))


def test_a_removed_story_can_be_restored_whole_much_later(workspace, wait):
    workspace.add(covered("ferry"))
    [story] = workspace.targets()
    workspace.unwatch(story.id)
    wait(31)
    assert workspace.upkeep.prune() == 0
    workspace.removed.restore(story.id)
    assert len(workspace.stories.get(story.id).coverage) == 2


def test_only_what_matched_nothing_goes_after_thirty_days(workspace, wait):
    texts = ["Ada Quill spoke", "nothing", "judged", "passed over", "Mr Quill", "a #tag"]
    workspace.add([ADA, *(doc(n, text) for n, text in enumerate(texts))])
    workspace.judge("ada", "2", "neutral")
    PassedOver(workspace._store.database.connection).add([("3", "ada", 1e12)])
    dismiss(workspace)
    wait(29)
    workspace.add([doc(6, "came later, though as old")])
    assert workspace.upkeep.prune() == 0
    wait(2)
    workspace.add([doc(7, "an import prunes by itself")])
    assert ids(workspace) == ["0", "2", "3", "5", "6", "7"]
    assert [entry.document.id for entry in workspace.inbox(search="Quill")] == ["0"]


def test_a_kept_document_loses_the_pairs_that_nothing_speaks_for(workspace, wait):
    others = [Target(name.lower(), "entity", f"Tam {name}") for name in ("Oar", "Keel", "Mast")]
    workspace.add([ADA, *others, doc(0, "Ada Quill met Mr Oar, Mr Keel and Mr Mast")])
    workspace.judge("keel", "0", "garbage")
    PassedOver(workspace._store.database.connection).add([("0", "mast", 1e12)])
    dismiss(workspace)
    wait(29)
    workspace.upkeep.prune()
    assert len(workspace.assessments()) == 4
    wait(2)
    assert workspace.upkeep.prune() == 0
    assert [each.target for each in workspace.assessments()] == ["ada", "keel", "mast"]
    assert [entry.target.id for entry in workspace.inbox("oar")] == []


def test_a_weak_candidate_waits_for_the_silence_that_it_teaches(workspace, wait):
    workspace.configure(unjudged="negative", settle_days=35)
    workspace.add([ADA, doc(0, "Ada Quill")])
    workspace.judge("ada", "0", "vital")
    workspace.add([doc(1, "Mr Quill spoke"), doc(2, "dull")])
    dismiss(workspace)
    wait(31)
    assert (workspace.upkeep.prune(), ids(workspace)) == (1, ["0", "1"])
    workspace.add(doc(n, "dull", time=at(n * 24 * 60)) for n in range(3, 40))
    assert column(workspace, "SELECT grade FROM outcomes ORDER BY number") == ["vital", None]


def test_the_history_of_conversations_goes_with_their_posts(workspace, wait):
    def reply(number, root, text="dull"):
        return doc(number, text, thread=str(root), reply_to=str(root) * (number != root))

    workspace.add([ADA, reply(0, 0), reply(1, 0), reply(2, 2, "Ada Quill"), reply(3, 2)])
    workspace.add([reply(4, 4)])
    assert {each.document for each in workspace.assessments()} == {"2", "3"}
    dismiss(workspace)
    wait(20)
    workspace.add([reply(5, 4)])
    wait(11)
    workspace.upkeep.prune()
    keys = "SELECT key FROM history WHERE name = '{}' ORDER BY key"
    assert ids(workspace) == column(workspace, keys.format("posts")) == ["2", "5"]
    assert column(workspace, keys.format("threads")) == ["2", "4"]


def test_an_old_archive_waits_for_a_new_target(workspace, wait):
    workspace.add(doc(n, "Ada Quill spoke", time=at(n * 24 * 60)) for n in range(5))
    wait(400)
    workspace.add([ADA])
    workspace.unwatch("ada")
    assert (workspace.upkeep.prune(), len(ids(workspace))) == (0, 5)


def test_nothing_goes_from_a_dump_until_it_is_graded(workspace, wait, tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    workspace.add([ADA, doc(0, "Ada Quill"), doc(1, "dull")])
    with Workspace(tmp_path / "new.db") as new:
        with pytest.raises(KeyboardInterrupt):
            new.upkeep.restore(workspace.upkeep.dump(tmp_path).path, on_progress=interrupt)
        for _ in range(2):
            assert new.upkeep.prune() == 0
            wait(31)
        new.upkeep.rebuild_if_due()
        assert (new.upkeep.prune(), ids(new)) == (1, ["0"])


def test_a_clock_that_was_wrong_ages_nothing(workspace, wait):
    workspace.add([doc(0, "first")])
    wait(-9_000)
    workspace.add([doc(1, "second")])
    wait(9_000)
    assert workspace.upkeep.prune() == 0


def test_the_time_can_be_set(workspace, wait):
    def run(*arguments):
        return CliRunner().invoke(app, [*arguments, "--db", str(workspace.path)])

    workspace.add([doc(0, "nothing")])
    assert "All documents are kept" in run("settings", "--keep-days", "Forever").output
    wait(5_000)
    assert (workspace.upkeep.keep_days(), workspace.upkeep.prune()) == (inf, 0)
    for bad in ("0", "-1", "nan", "soon"):
        assert isinstance(run("settings", "--keep-days", bad).exception, InputError)
    assert "kept for 1 day." in run("settings", "--keep-days", "1").output
    assert "Deleted 1 document." in run("prune", "--shrink").output


def test_an_import_brings_a_pruned_document_back(workspace, wait, tmp_path):
    path = write_lines(tmp_path / "archive.jsonl", [doc(0, "dull"), doc(1, "Mr Quill")])
    workspace.import_files(path)
    wait(31)
    assert workspace.upkeep.prune() == 2
    assert (workspace.import_files(path).documents, ids(workspace)) == (2, ["0", "1"])


def test_by_default_only_what_was_fetched_expires(wait, tmp_path):
    with Workspace(tmp_path / "plain.db") as workspace, Server() as server:
        server["/feed"] = rss(item(1), item(2))
        workspace.add([ADA, doc(0, "dull"), doc(1, "Mr Quill"), Like("x", "elsewhere")])
        workspace.sources.add(server.url + "/feed", options=SourceOptions(full_text=False))
        workspace.sources.follow(once=True)
        *imported, first, _ = ids(workspace)
        workspace.add([workspace.document(first)])
        dismiss(workspace)
        for _ in range(2):
            wait(31)
            workspace.add([])
        assert ids(workspace) == [*imported, first]
        assert column(workspace, "SELECT document FROM likes") == ["elsewhere"]
        status = CliRunner().invoke(app, ["status", "--db", str(workspace.path)]).output
        assert "Pruned     1 that matched nothing" in status


def test_following_prunes_and_a_feed_brings_nothing_back(workspace, wait):
    with Server() as server:
        server["/feed"] = rss(item(1), item(2))
        workspace.sources.add(server.url + "/feed", options=SourceOptions(full_text=False))
        assert workspace.sources.follow(once=True).documents == 2
        wait(31)
        workspace.sources.follow(once=True)
        assert ids(workspace) == []
        workspace.sources.remove(1)
        workspace.sources.add(server.url + "/feed", options=SourceOptions(full_text=False))
        assert workspace.sources.follow(once=True).documents == 0


def test_a_story_keeps_its_articles_while_it_is_watched(workspace, wait):
    posts = [post(e, "See this", 2, links=(f"https://a.example/{e}",)) for e in ("ferry", "comet")]
    workspace.add([*covered("ferry"), *covered("comet", 1), *posts])
    [ferry] = [story for story in workspace.targets() if "ferry" in story.name]
    workspace.judge(ferry.id, "ferry", "vital")
    wait(31)
    assert workspace.upkeep.prune() == 0
    workspace.add(article(f"other{day}", "z", 24 * day) for day in range(20, 140, 20))
    wait(1)
    workspace.upkeep.prune()
    assert [each for each in ids(workspace) if "other" not in each] == [
        *(f"ferry@{site}" for site in "abc"),
        "ferry",
    ]
    assert column(workspace, "SELECT id FROM targets") == [ferry.id]


def test_likes_and_follows_go_when_nothing_uses_them(workspace, wait):
    follows = [Follow(name, "x", at(0)) for name in ("ANN", "gone")] + [Follow("listed", "x")]
    likes = [Like("x", document) for document in ("0", "1", "never here", "2")]
    workspace.add([ADA, doc(0, "Ada Quill", author="@ann"), doc(1, "dull"), *follows, *likes])
    wait(20)
    workspace.add([doc(2, "Ada Quill")])
    wait(11)
    workspace.upkeep.prune()
    assert column(workspace, "SELECT follower FROM follows") == ["ANN", "listed"]
    assert column(workspace, "SELECT document FROM likes") == ["0", "2"]


def test_the_file_stops_growing_on_a_firehose(workspace, wait):
    workspace.add([ADA, doc(-1, "Ada Quill")])
    workspace.upkeep.keep_days(2)
    rng, used = random.Random(1), []
    for day in range(11):
        numbers = range(day * 60, (day + 1) * 60)
        texts = (" ".join(filler(n % 60, 70)) + " Mr Quill" * (n % 10 == 0) for n in numbers)
        workspace.add(
            [doc(n, t, time=at(n / 6), author=f"a{n}") for n, t in zip(numbers, texts, strict=True)]
            + [Like(f"a{n}", str(rng.randrange(10**6))) for n in numbers]
            + [Follow(f"b{n}", "x", at(n / 6)) for n in numbers]
        )
        while workspace.desk.index_some():
            pass
        dismiss(workspace)
        wait(1.1)
        [pages], [free] = (column(workspace, f"PRAGMA {p}_count") for p in ("page", "freelist"))
        used.append(pages - free)
    assert used[10] - used[5] < used[1] - used[0]
    assert len(ids(workspace)) == 121
