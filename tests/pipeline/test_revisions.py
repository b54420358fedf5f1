import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from citeworthy import Document, InputError, Judgment, Target, Workspace
from citeworthy.model.records import Account, Deletion, Follow, Like
from citeworthy.pipeline.ids import IdScope
from citeworthy.pipeline.intake import Intake
from citeworthy.store import Database, Store
from citeworthy.store.schema import MIGRATIONS
from citeworthy.store.search import SearchIndex

START = datetime(2025, 3, 1, tzinfo=UTC)
LATER = START + timedelta(hours=1)
ADA = Target("ada", "entity", "Ada Quill")
POST = Document("p", START, "Ada Quill saw a zyzzogeton", url="https://a.example/p", author="kim")


@pytest.fixture
def store(workspace):
    workspace.add([ADA])
    return workspace._store


def take(store, *events, batch_size=500, loose_ids=True):
    """The intake's report, and the places that it rejected."""
    intake, rejected = Intake(store, batch_size=batch_size), []
    scope = IdScope(strict=not loose_ids)
    intake.add_events(enumerate(events), lambda place, _: rejected.append(place), lambda _: scope)
    return intake.report, rejected


def in_inbox(workspace):
    return [entry.document.id for entry in workspace.inbox()]


def test_an_edit_updates_a_document_and_an_older_version_does_not_undo_it(workspace, store):
    plain = replace(POST, text="Nobody")
    edit = replace(POST, edited=LATER)
    report, rejected = take(store, plain, edit, plain, edit)
    assert (report.documents, report.revised, report.unchanged, rejected) == (1, 1, 2, [])
    assert in_inbox(workspace) == ["p"]
    take(store, replace(plain, edited=LATER + timedelta(minutes=1)))
    assert (store.documents.get("p").text, in_inbox(workspace)) == ("Nobody", [])


def test_a_corrected_headline_is_a_revision_that_keeps_its_judgment(workspace, store):
    versions = [replace(POST, title=title) for title in ("Frist", "First")]
    take(store, versions[0])
    workspace.judge("ada", "p", "vital")
    assert take(store, versions[1])[0].revised == 1
    assert take(store, *versions)[0].unchanged == 2
    assert (store.documents.get("p").title, store.judgments.grade("ada", "p")) == ("First", "vital")


@pytest.mark.parametrize(
    "change",
    [{"likes": 7, "replies": 2}, {"account": Account(followers=9)}, {"text": "Ada Quill"}],
)
def test_counts_and_summaries_are_no_edits(store, change):
    report, rejected = take(store, POST, replace(POST, **change))
    assert (report.unchanged, rejected, store.documents.get("p")) == (1, [], POST)


def test_an_undated_item_keeps_its_first_sight(store):
    item = Document("u", START, "Same", undated=True)
    assert take(store, item, replace(item, time=LATER))[0].unchanged == 1
    assert store.documents.get("u").time == START


@pytest.mark.parametrize("url", ["", POST.url, "https://b.example/other"])
def test_an_unrelated_document_never_replaces_one_with_its_id(store, url):
    other = Document("p", LATER, "Rain tomorrow", title="Weather", url=url)
    for loose_ids in (False, True, False):
        assert take(store, POST, other, loose_ids=loose_ids)[1] == []
    assert [each.text for _, _, each in store.documents.arrivals()] == [POST.text, other.text]


def test_with_the_users_own_ids_only_a_marked_edit_replaces(workspace, store):
    workspace.add([POST])
    with pytest.raises(InputError, match="give the time of the change as"):
        workspace.add([replace(POST, text="Ada Quill saw a zebra")])
    assert workspace.add([replace(POST, text="Ada Quill saw a zebra", edited=LATER)]).revised == 1


@pytest.mark.parametrize("deletion", [Deletion("p"), Deletion(author="kim", time=LATER)])
def test_deleted_text_leaves_the_file_and_does_not_come_back(workspace, store, deletion):
    repost = Document("r", START, f"RT @kim: {POST.text}", repost_of="p")
    filler = [Document(str(n), START, "Ada Quill " * 40) for n in range(60)]
    fan = Account(bio="zyzzogeton fan")
    take(store, replace(POST, account=fan, tags=("bugs",)), repost, *filler)
    SearchIndex(store.database).extend()
    workspace.judge("ada", "p", "useful")
    assert take(store, deletion)[0].deleted == 2
    for file in workspace.path.parent.glob("workspace.db*"):
        assert b"zyzzogeton" not in file.read_bytes().lower()
    assert take(store, POST, replace(POST, edited=LATER), repost)[0].unchanged == 3
    assert store.documents.get("p") == replace(POST, text="", deleted=True)
    assert store.judgments.grade("ada", "p") == "useful"


def test_a_deletion_holds_for_a_post_that_comes_after_it(workspace, store):
    old, new = replace(POST, id="old", author="lee"), Document("new", LATER, "Back", author="lee")
    take(store, Deletion("p"), Deletion(author="lee", time=START))
    take(store, POST, old, new)
    assert [each.text for _, _, each in store.documents.arrivals()] == ["", "", "Back"]
    assert in_inbox(workspace) == []


def test_a_deactivation_met_again_spares_what_was_written_after_the_return(store):
    stream = [POST, Deletion(author="kim", time=START), Document("n", LATER, "Back", author="kim")]
    take(store, *stream, *stream)
    assert [each.text for _, _, each in store.documents.arrivals()] == ["", "Back"]


@pytest.mark.parametrize(
    ("days", "told"),
    [((0, 100, 300, 301), ""), ((0, 300, 1, 2), "ahead: 1."), ((5, 0, 1, 6), "typing mistake")],
)
def test_only_disorder_is_told_of_and_not_a_gap(store, days, told):
    report, _ = take(store, *(Document(str(n), START + timedelta(n), "") for n in days))
    assert [told in note for note in report.notes] == [True] * bool(told)


def test_documents_are_found_by_any_form_of_their_address(store):
    take(store, POST)
    assert store.documents.by_address("http://www.a.example/p/?utm_source=x")[0][2] == POST
    assert store.documents.by_address("") == []


def test_so_are_those_of_a_format_1_file(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as old, old:
        MIGRATIONS[0](old)
        old.execute("PRAGMA user_version = 1")
        record = msgspec.json.encode(replace(POST, url="http://www.a.example/p/")).decode()
        old.execute("INSERT INTO documents VALUES (1, 'p', 0, 0, ?)", (record,))
    with Workspace(tmp_path / "old.db") as workspace:
        documents = workspace._store.documents
        assert documents.by_address(POST.url) == documents.by_author("kim") != []


def post(number, version):
    time = START + timedelta(minutes=number)
    edited = time + timedelta(seconds=version) if version else None
    text = ["Ada Quill spoke", "Nobody spoke", "Ada Quill sang"][version]
    return Document(str(number), time, text, author=f"a{number % 2}", edited=edited)


numbers = st.integers(0, 4)
events = st.one_of(
    st.builds(post, numbers, st.integers(0, 2)),
    st.builds(post, numbers, st.just(0)),
    st.builds(Deletion, numbers.map(str)),
    st.sampled_from([Deletion(author="a0", time=START), Follow("a0", "a1"), Like("a1", "0")]),
)


@settings(max_examples=10)
@given(st.lists(events, min_size=4, max_size=12))
def test_batch_size_changes_nothing(stream):
    outcomes = []
    for size in (1, 500):
        store = Store(Database(None))
        Intake(store).add_targets([(1, ADA)], None)
        report, _ = take(store, *stream, batch_size=size)
        outcomes.append(
            (report, list(store.documents.arrivals()), list(store.assessments.since(0)))
        )
        store.database.close()
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize("change", [Deletion("0"), post(0, 2)])
def test_a_second_judgment_learns_the_text_as_it_is_by_then_with_or_without_a_restart(change):
    grades = {0.5: "garbage", 1.5: "vital"}
    judgments = [Judgment("ada", "0", g, START + timedelta(minutes=m)) for m, g in grades.items()]
    stream, scores = [post(0, 0), post(1, 0), change, post(2, 0)], []
    for cut in (0, 3):
        store = Store(Database(None))
        Intake(store).add_targets([(1, ADA)], None)
        Intake(store).add_judgments(enumerate(judgments))
        take(store, *stream[:cut])
        take(store, *stream[cut:])
        scores.append(list(store.assessments.since(0)))
        store.database.close()
    assert scores[0] == scores[1]
