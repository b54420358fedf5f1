import json
import sqlite3
from contextlib import closing
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from typer.testing import CliRunner

from citeworthy import InputError, Judgment, Target, Workspace, evaluate
from citeworthy.candidates.tags import postings
from citeworthy.candidates.tags.posts import Post, tags_of
from citeworthy.cli import app
from citeworthy.cli.output import write_lines
from citeworthy.experiments.tags import replay_tags
from citeworthy.model.records import Account, Article, Deletion, Follow
from citeworthy.pipeline.intake import Intake
from citeworthy.pipeline.tags import recoverer
from citeworthy.pipeline.tags.index_cache import IndexCache
from citeworthy.ranking.trees import Trees
from citeworthy.store import Database, Store
from citeworthy.store.schema import MIGRATIONS
from citeworthy.store.tags import StoredTags
from citeworthy.text.hashtags import remove
from tests.support.streams import ADA, at, doc
from tests.support.tagged import posts, write_dataset


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("tags") / "workspace.db") as workspace:
        workspace.add(posts(400))
        yield workspace


def feed(workspace, events):
    Intake(workspace._store).add_events(enumerate(events), pytest.fail)


def tag_ties(workspace):
    rows = workspace._store.database.connection.execute(
        "SELECT id, ties FROM assessments JOIN documents ON document = documents.number"
    )
    return {id: tie[2] for id, ties in rows for tie in json.loads(ties or "[]") if tie[0] == "tag"}


def test_suggestions_come_with_an_earlier_post_that_bears_the_tag(learned):
    assert learned._store.state.get("tag ranker", recoverer.TagRanker).trees
    for text, tag in (
        ("a comet in orbit, by my lens", "NightSky"),
        ("колесо, руль и цепь", "Велосипед"),
    ):
        best = learned.tags.suggest(text, "a stranger")[0]
        assert (best.tag, best.score > 0.5) == (tag, True)
        assert f"#{tag}" in best.evidence.text


def test_a_tag_that_the_post_has_is_not_suggested(learned):
    assert [each.tag for each in learned.tags.suggest("flour yeast loaf #sourdough")] == ["Baking"]


@pytest.mark.parametrize("text", ["", "https://a.example/x", "🎉🎉", "#OnlyATag", "zzz qqq"])
def test_it_is_never_sure_of_a_post_that_says_nothing(learned, text):
    assert learned.tags.suggest(text, at_least=0.5) == []


def test_an_empty_history_and_bad_requests(workspace):
    assert workspace.tags.suggest("anything") == []
    assert workspace.tags.inferred(["1"]) == {}
    for text, options in (("x" * 5_001, {}), ("x", {"limit": 0}), ("\ud800", {})):
        with pytest.raises(InputError):
            workspace.tags.suggest(text, **options)


def test_a_few_posts_serve_in_any_script_and_the_usual_spelling_is_shown(workspace):
    texts = ["the storm is near #STORMwatch", "storm damage #StormWatch", "more storm #StormWatch"]
    texts += ["今日の東京は大雨です #天気", "วันนี้ฝนตกหนักมาก #อากาศ"]
    workspace.add(doc(n, text) for n, text in enumerate(texts))
    for text, tag in (
        ("storm damage", "StormWatch"),
        ("明日も大雨です", "天気"),
        ("พรุ่งนี้ฝนตกหนัก", "อากาศ"),
    ):
        assert workspace.tags.suggest(text)[0].tag == tag
    assert workspace.tags.suggest("the cat sat on a mat all day long") == []


def test_follows_count_from_their_time_however_many_there_are(workspace):
    workspace.add([doc(0, "one #Far", author="far"), doc(0.0, "two #Near", author="Near")])
    follows = [Follow("me", f"other{n}") for n in range(20_000)]
    with workspace._store.database.writing():
        for follow in (*follows, Follow("@Me", "near"), Follow("me", "far", at(5))):
            workspace._store.graph.add(follow)
    assert [each.tag for each in workspace.tags.suggest("x", "ME", at_least=0)] == ["Near", "Far"]


def test_an_author_is_known_by_handle_too(workspace):
    mine = doc(0, "one #Mine", author="did:plc:7", account=Account(handle="bo.example"))
    workspace.add([mine, doc(1, "two #Theirs", author="other")])
    assert workspace.tags.suggest("x", "nobody", at_least=0)[0].tag == "Theirs"
    command = ["tags", "x", "--author", "@Bo.example", "--at-least", "0"]
    lines = CliRunner().invoke(app, [*command, "--db", str(workspace.path)]).stdout.splitlines()
    assert lines[0].startswith("#Mine") and lines[1].split()[0] == "bo.example,"


def test_posts_that_may_not_be_learned_from_teach_no_tags(workspace):
    workspace.add([doc(1, "storm damage #Closed", no_learning=True), doc(2, "storm damage #Open")])
    assert [each.tag for each in workspace.tags.suggest("storm damage", at_least=0)] == ["Open"]


def test_kept_posts_get_tags_from_the_posts_before_them(workspace):
    text = "the river burst its banks at dawn"
    workspace.add([doc(1, text), doc(2, f"{text} #Flood"), doc(3, text), doc(4, "nothing alike")])
    inferred = workspace.tags.inferred(["1", "2", "3", "4", "unknown"])
    assert {id: [(t.tag, t.evidence.id) for t in tags] for id, tags in inferred.items()} == {
        "3": [("Flood", "2")]
    }


def test_a_post_that_is_taken_back_or_dropped_leaves_nothing(workspace):
    workspace.add([doc(1, "secret plan #Hush", author="a"), doc(2, "secret plan #Quiet")])
    assert len(workspace.tags.suggest("secret plan")) == 2
    feed(workspace, [Deletion("1")])
    assert [each.tag for each in workspace.tags.suggest("secret plan")] == ["Quiet"]
    execute = workspace._store.database.connection.execute
    execute("DELETE FROM documents WHERE id = '2'")
    assert workspace.tags.suggest("secret plan", at_least=0) == []
    assert execute("SELECT author, tags, terms FROM tagged_posts").fetchall() == [("", "", b"")] * 2


def test_a_workspace_of_the_first_format_learns_from_the_posts_it_has(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection, connection:
        MIGRATIONS[0](connection)
        connection.execute("PRAGMA user_version = 1")
        record = json.dumps({"id": "1", "time": at(0).isoformat(), "text": "high tide #Harbour"})
        connection.execute("INSERT INTO documents VALUES (1, '1', 0, 0, ?)", (record,))
        connection.execute("INSERT INTO state VALUES ('position', x'81a5636c6f636b81a36e6f7701')")
    with Workspace(tmp_path / "old.db") as workspace:
        assert [each.tag for each in workspace.tags.suggest("high tide")] == ["Harbour"]


LAUNCH = "rocket engine test at the desert range"


def campaign(authors="abcd"):
    named = [doc(n, f"Ada Quill: {LAUNCH} #Skylark", author=a) for n, a in enumerate(authors)]
    later = [doc(10, "what a day #skylark", author="e"), doc(11, LAUNCH), doc(12, "a quiet day")]
    return [ADA, *named, *later]


def test_a_target_learns_its_own_tag_and_gains_candidates_by_it(workspace):
    workspace.add(campaign())
    assert [own.tag for own in workspace.tags.own("Ada Quill")] == ["Skylark"]
    assert tag_ties(workspace) == {"3": "#Skylark", "10": "#skylark", "11": "#Skylark (inferred)"}
    assert {entry.document.id for entry in workspace.inbox()} == {"0", "1", "2", "3", "10", "11"}


def test_deleted_posts_are_counted_out_of_their_tags(workspace, tmp_path):
    stream = campaign("abcdfg")
    workspace.add([*stream, doc(1, "Ada Quill, with no tag now", author="b", edited=at(20))])
    workspace.add(map(Deletion, ["1", "4", "10"]))
    with Workspace(tmp_path / "other.db") as other:
        other.add(each for each in stream if each.id not in ("1", "4", "10"))
        [own], [expected] = workspace.tags.own("ada"), other.tags.own("ada")
    assert (own.posts, own.share) == (expected.posts, pytest.approx(expected.share))
    workspace.add(map(Deletion, "0235"))
    assert workspace.tags.own("ada") == []
    history = workspace._store.database.connection.execute("SELECT key, value FROM history")
    assert "skylark" not in str(history.fetchall()).lower()


def test_a_story_learns_its_tag_from_the_posts_that_link_to_it(workspace):
    url = "https://news.example/launch"
    story = Target("launch", "story", "A launch", articles=(Article(url, "A launch", LAUNCH),))
    linking = [doc(n, "see this #LiftOff", author=str(n), links=(url,)) for n in range(3)]
    workspace.add([story, *linking, doc(5, "wow #liftoff"), doc(6, "#liftoff", story="other")])
    assert tag_ties(workspace) == {"5": "#liftoff"}


def test_an_authors_habit_alone_puts_no_tag_on_a_kept_post(workspace):
    habit = [replace(post, text=f"{remove(post.text)} #Mine", author="me") for post in posts(9)]
    workspace.add([*habit, doc(9, "unheard of words", author="me")])
    workspace._store.state.put("tag ranker", sure := recoverer.TagRanker(1, Trees("any")))
    with patch.object(type(sure), "probabilities", return_value=np.array([0.9])):
        assert workspace.tags.suggest("unheard of words", "me") == []
        [guess] = workspace.tags.suggest("unheard of words", "me", at_least=0)
        assert (guess.tag, guess.score) == ("Mine", 0)
        assert workspace.tags.inferred(["9"]) == {}


def test_inferred_tags_are_not_learned_from(workspace):
    workspace.add(campaign())
    before = workspace.tags.own("ada"), workspace.tags.suggest(LAUNCH)[0].evidence
    workspace.add(doc(n, LAUNCH, author=str(n)) for n in range(13, 18))
    assert len(tag_ties(workspace)) == 8
    assert (workspace.tags.own("ada"), workspace.tags.suggest(LAUNCH)[0].evidence) == before
    assert StoredTags(workspace._store.database.connection).count() == 5


def test_one_account_cannot_give_a_target_a_tag(workspace):
    workspace.add(campaign("aaaaaa"))
    assert (workspace.tags.own("ada"), tag_ties(workspace)) == ([], {})


def test_a_target_loses_a_tag_whose_posts_the_editor_rejects(workspace):
    plain = [doc(100 + n, "Ada Quill spoke", time=at(-9)) for n in range(6)]
    grades = [Judgment("ada", post.id, "useful", at(-8)) for post in plain]
    workspace.add([*plain, *grades, *campaign()])
    assert workspace.tags.own("ada")
    workspace.add([*(Judgment("ada", str(n), "garbage") for n in range(4)), doc(20, "hi #Skylark")])
    assert workspace.tags.own("ada") == []
    assert "20" not in tag_ties(workspace)


def test_batches_and_restarts_change_no_tie_or_score(tmp_path):
    stream = [
        replace(post, text=f"Ada Quill {post.text}") if "#Chess" in post.text and n % 4 else post
        for n, post in enumerate(posts(150))
    ]
    results = []
    for size in (150, 17):
        for start in range(0, len(stream), size):
            with Workspace(tmp_path / f"{size}.db") as workspace:
                workspace.add([ADA, *stream[start : start + size]])
                result = workspace.assessments(), tag_ties(workspace), workspace.tags.own("ada")
        results.append(result)
    assert results[0] == results[1]
    assert {"#Chess", "#Chess (inferred)"} <= set(results[0][1].values())


def test_an_index_kept_up_to_date_equals_one_loaded_afresh(monkeypatch):
    monkeypatch.setattr(recoverer, "KEPT_POSTS", 40)
    monkeypatch.setattr(recoverer, "_DROPPED_TOGETHER", 20)
    for name, size in {"_LOOSE_POSTS": 7, "_MOST_WAITING": 11, "_MOVED_TOGETHER": 90}.items():
        monkeypatch.setattr(postings, name, size)
    with closing(Database(None)) as database:
        store = Store(database)
        kept = recoverer.Recoverer(store, IndexCache())
        for number, document in enumerate(posts(130)):
            post = Post(document, document.time.timestamp())
            if number % 9 == 0:
                with database.writing(keep=False):
                    kept.learn(post, {"undone": "Undone"})
                    kept.recover(post)
                kept.forget(str(number - 5))
            fresh = recoverer.Recoverer(store, IndexCache()).recover(post)
            assert [guess[:3] for guess in kept.recover(post)] == [guess[:3] for guess in fresh]
            if tags := tags_of(document):
                kept.learn(post, tags)
        assert 40 < len(kept.index) <= 60


@settings(max_examples=40)
@given(st.lists(st.sets(st.integers(0, 5)), max_size=20), st.integers(0, 20), st.integers(1, 4))
def test_postings_agree_with_a_plain_search(sets, before, latest):
    index = postings.Postings()
    for number, terms in enumerate(sets):
        index.add(np.array(sorted(terms), np.int32))
        if number == 8:
            index.remove(3)
            index.entries()
            sets[3] = set()
    found = index.find(np.arange(6, dtype=np.int32), before, latest)
    having = [[n for n, terms in enumerate(sets[:before]) if term in terms] for term in range(6)]
    expected = sorted((post, term) for term in range(6) for post in having[term][-latest:])
    assert list(zip(found.posts, found.terms, strict=True)) == expected
    assert list(found.frequencies) == list(map(len, having))


def test_replay_finds_hidden_tags_without_the_answers_or_the_future(tmp_path):
    folder = write_dataset(tmp_path / "whole")
    key = folder / "hidden-tags.jsonl"
    run = list(replay_tags(folder, only=key))
    write_lines(run, tmp_path / "run.jsonl", ())
    assert evaluate(folder, tmp_path / "run.jsonl")["hit@1"] > 0.7
    cut = write_dataset(tmp_path / "cut", until=285)
    (cut / "hidden-tags.jsonl").unlink()
    earlier = list(replay_tags(cut))
    assert all(260 <= int(line.document) < 285 for line in earlier)
    assert 0 < len([line for line in run if int(line.document) < 285]) < len(earlier)
    assert all(line in earlier for line in run if int(line.document) < 285)


def test_replay_gives_what_the_workspace_gives(tmp_path, workspace):
    folder = write_dataset(tmp_path / "data", count=61, test_from=60)
    [line] = replay_tags(folder)
    workspace.import_files(folder)
    post = list(posts(61))[-1]
    found = workspace.tags.suggest(remove(post.text), post.author, limit=20, at_least=0)
    assert [each.tag for each in found] == line.tags


def test_the_command_shows_tags_as_inferred(learned):
    def run(*arguments):
        return CliRunner().invoke(app, ["tags", *arguments, "--db", str(learned.path)])

    first, evidence, *_ = run(
        "rook takes pawn, a gambit", "--author", "author1"
    ).stdout.splitlines()
    assert first.startswith("#Chess") and "inferred" in first and "#Chess" in evidence
    assert json.loads(run("rook gambit", "--json", "--limit", "1").stdout)["tag"] == "Chess"
    assert "No tag is likely" in run("zzz", "--at-least", "0.9").stderr
    assert isinstance(run().exception, InputError)
