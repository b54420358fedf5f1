import sqlite3
from contextlib import closing
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeworthy import GRADES, Document, InputError, Judgment, NotFoundError, Target, Workspace
from citeworthy.model.records import Account, Deletion
from citeworthy.sample import load_sample
from citeworthy.workspace.desk.inbox import varied
from citeworthy.workspace.desk.periods import gather
from tests.support.streams import ADA, at, doc, make_stream

BO = Target("bo", "entity", "Bo Marlin")
WIRE = (
    "Ada Quill has opened a school for pilots on the north quay, the harbour office said on "
    "Monday. It will take twelve pupils a year, who must already have spent three seasons at sea, "
    "and its first course begins when the herring fleet has left for the winter grounds."
)


def ids(workspace, target=None, **filters):
    return sorted(entry.document.id for entry in workspace.inbox(target, limit=99, **filters))


def scores(workspace, **options):
    return {(e.target.id, e.document.id): e.score for e in workspace.inbox(limit=99, **options)}


def wire(number, site):
    return doc(
        number, WIRE, title="A school for pilots", url=f"https://{site}/{number}", source=site
    )


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("mixed") / "w.db") as workspace:
        workspace.add(
            [
                ADA,
                doc(1, "Ada Quill runs the café", source="Wire", lang="en", author="Müller"),
                doc(30, "Ada Quill is running a ferry line", source="Post", lang="EN"),
                doc(60, "Ada Quill 在港口开设了学校", source="Post", lang="zh"),
                doc(90, "The line of the ferry, by Ada Quill", title="Timetables"),
                doc(91, "A ferry that nobody watches"),
            ]
        )
        yield workspace


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"source": "Post"}, "30 60"),
        ({"lang": "en"}, "1 30"),
        ({"since": at(30), "until": at(90)}, "30 60"),
        ({"arrived_since": at(60)}, "60 90"),
        ({"search": "ferry"}, "30 90"),
        ({"search": "ferry", "source": "Post"}, "30"),
        ({"search": "“ferry line”"}, "30"),
        ({"search": "RUN"}, "1 30"),
        ({"search": "cafe muller"}, "1"),
        ({"search": "timet*"}, "90"),
        ({"search": "-ferry -港口"}, "1"),
        ({"search": "港口"}, "60"),
        ({"search": 'ferry" OR (text:*'}, ""),
        ({"search": '" - * \0'}, "1 30 60 90"),
    ],
)
def test_filters_and_search(mixed, filters, expected):
    assert ids(mixed, **filters) == ids(mixed, "ada", **filters) == expected.split()


@settings(max_examples=40)
@given(st.text(alphabet='ab "*-():^+港\0NOT', max_size=12))
def test_any_search_is_only_text(mixed, query):
    assert set(ids(mixed, search=query)) <= {"1", "30", "60", "90"}


def test_search_follows_edits_and_deletions(workspace):
    workspace.add([ADA, doc(1, "Ada Quill sails"), doc(2, "Ada Quill sails again")])
    assert ids(workspace, search="sails") == ["1", "2"]
    workspace.add([doc(1, "Ada Quill rows", edited=at(5)), Deletion("2")])
    assert (ids(workspace, search="sails"), ids(workspace, search="rows")) == ([], ["1"])
    with closing(sqlite3.connect(workspace.path)) as connection:
        assert not connection.execute("SELECT rowid FROM search('again')").fetchall()
    with pytest.raises(InputError, match="500 characters"):
        workspace.inbox(search="a " * 300)


def test_a_busy_target_or_source_does_not_flood(workspace):
    busy = [
        doc(n, f"Ada Quill said {n}", title="Ada Quill", source="Hose", time=at(1 + n / 10))
        for n in range(2, 420)
    ]
    quiet = [doc(0, "Then Bo Marlin spoke", source="Hose"), doc(1, "Ada Quill said", source="Rare")]
    workspace.add([ADA, BO, *quiet, *busy])
    assert {"0", "1"} <= {entry.document.id for entry in workspace.inbox(limit=8)}
    assert "1" in {entry.document.id for entry in workspace.inbox("ada", limit=8)}


@given(
    st.lists(st.tuples(st.floats(0, 1), st.sampled_from("ab"), st.sampled_from("xy")), max_size=20)
)
def test_variety_keeps_every_entry_and_each_groups_order(items):
    columns = [[item[n] for item in items] for n in range(3)]
    order = varied(*columns, limit=99)
    assert sorted(order) == list(range(len(items)))
    for group in {item[1:] for item in items}:
        own = [items[place][0] for place in order if items[place][1:] == group]
        assert own == pytest.approx(sorted(own, reverse=True))


def test_copies_are_one_entry_and_one_judgment(workspace):
    workspace.add([ADA, *(wire(n, f"site{n}.example") for n in (1, 2, 3))])
    [entry] = workspace.inbox()
    assert (entry.document.id, [copy.id for copy in entry.copies]) == ("1", ["2", "3"])
    assert workspace.unjudged() == {"ada": 1}
    workspace.desk.mute("site", "site1.example")
    assert (ids(workspace), workspace.unjudged()) == (["2"], {"ada": 1})
    workspace.judge("ada", "2", "vital")
    workspace.add([wire(4, "late.example")])
    assert ids(workspace) == []
    workspace.undo("ada", "2")
    assert ids(workspace) == ["2"]


def test_an_imported_judgment_of_a_later_copy_stands_for_its_group_while_it_is_one(workspace):
    workspace.add([ADA, wire(1, "a.example"), wire(2, "b.example"), Judgment("ada", "3", "vital")])
    assert ids(workspace) == ["1"]
    workspace.add([wire(3, "c.example")])
    assert (ids(workspace), workspace.unjudged()) == ([], {})
    workspace.add([Deletion("3")])
    assert (ids(workspace), workspace.unjudged()) == (["1"], {"ada": 1})


def test_mutes_hide_what_is_there_and_what_comes(workspace):
    urls = [
        "https://www.Spam.example/a",
        "http://blog.spam.example:81?x",
        "https://nospam.example/",
    ]
    urls.append("https://good.example/spam.example/")
    workspace.add([ADA, *(doc(n, "Ada Quill", url=url) for n, url in enumerate(urls))])
    assert workspace.desk.mute("site", "https://www.spam.example/x").name == "spam.example"
    workspace.desk.mute("author", "troll")
    workspace.add([doc(4, "Ada Quill", author="troll"), doc(5, "Ada Quill", url=urls[0] + "b")])
    assert (ids(workspace), workspace.unjudged()) == (["2", "3"], {"ada": 2})
    workspace.desk.unmute("site", "spam.example")
    assert ids(workspace) == ["0", "1", "2", "3", "5"]
    with pytest.raises(NotFoundError, match="not muted"):
        workspace.desk.unmute("site", "spam.example")
    with pytest.raises(InputError):
        workspace.desk.mute("site", " ")


def test_a_muted_author_is_told_by_handle(workspace):
    workspace.add(
        [ADA, doc(1, "Ada Quill", author="did:plc:7", account=Account(handle="bo.example"))]
    )
    workspace.desk.mute("author", "did:plc:7")
    workspace.desk.mute("source", "did:plc:7")
    assert [mute.handle for mute in workspace.desk.mutes()] == ["bo.example", ""]


def plain_inbox(workspace):
    """The pairs that belong in the inbox, worked out from the facts alone."""
    watched, muted = {t.id for t in workspace.targets()}, {m.name for m in workspace.desk.mutes()}
    judged = {(each.target.id, each.document.id) for each in workspace.judged()}
    for pair in workspace.assessments():
        document = workspace.document(pair.document)
        group = [document, *workspace.stories.copies([document.id]).get(document.id, [])]
        is_open = not any((pair.target, each.id) in judged for each in group)
        if (
            is_open
            and pair.target in watched
            and not (document.deleted or document.source in muted)
        ):
            yield pair.target, document.id


def test_the_inbox_table_and_its_counts_follow_every_change(workspace):
    load_sample(workspace)
    steps = [
        lambda: workspace.judge("ilse-varnholt", "33", "vital"),
        lambda: workspace.desk.mute("source", "Radio Narrows"),
        lambda: workspace.unwatch("kestrel-tidal"),
        lambda: workspace.undo("ilse-varnholt", "33"),
        lambda: workspace.watch("Kestrel Tidal Works", id="kestrel-tidal"),
        lambda: workspace.add([Deletion("18")]),
        lambda: workspace.desk.unmute("source", "Radio Narrows"),
        workspace.desk.refresh,
    ]
    with closing(sqlite3.connect(workspace.path)) as connection:
        for step in steps:
            step()
            table = "SELECT target, id FROM inbox JOIN documents ON number = document"
            assert set(connection.execute(table)) == set(plain_inbox(workspace))
            shown = "FROM inbox JOIN origins ON number = origin WHERE NOT formed AND NOT hidden"
            by_target = f"SELECT target, count(*) {shown} AND NOT repeats GROUP BY 1"
            assert workspace.unjudged() == dict(connection.execute(by_target))
            by_source = f"SELECT source, count(*) {shown} GROUP BY 1"
            assert workspace.desk.counts("source") == dict(connection.execute(by_source))


def test_what_silence_has_settled_goes_behind_what_is_new(workspace):
    workspace.configure(unjudged="negative", settle_days=1)
    old = [doc(1, "Then Ada Quill came"), doc(2, "Ada Quill spoke", title="Ada Quill")]
    late = doc(99, "It rained all day. The gulls left. Nobody saw Ada Quill")
    workspace.add([ADA, Judgment("ada", "1", "vital"), *old, late])
    new, settled = workspace.inbox()
    assert (new.document.id, new.passed_over, settled.passed_over) == ("99", False, True)
    workspace.configure(unjudged="ignore")
    assert [(e.document.id, e.passed_over) for e in workspace.inbox()] == [
        ("2", False),
        ("99", False),
    ]


def test_undo_within_the_grace_leaves_no_trace(workspace):
    workspace.add([ADA, *(doc(n, "Ada Quill", author="a") for n in range(4))])
    before = scores(workspace)
    workspace.judge("ada", "0", "neutral", grace=True)
    assert scores(workspace)["ada", "1"] < before["ada", "1"]
    workspace.add([doc(4, "Nothing", time=at(3.01))])
    assert workspace.undo("ada", "0") is None
    assert scores(workspace) == before
    with pytest.raises(NotFoundError, match="not been judged"):
        workspace.undo("ada", "0")


def test_the_engine_learns_a_judgment_when_a_document_follows_its_grace(workspace):
    workspace.add([ADA, doc(1, "Ada Quill"), doc(2, "Ada Quill")])
    workspace.judge("ada", "1", "vital", grace=True)
    workspace.judge("ada", "2", "vital")
    learned = []
    for later in ([], [doc(3, "Nothing", time=at(2.1))], [doc(4, "Nothing")]):
        workspace.add(later)
        workspace.desk.refresh()
        learned.append(workspace.status().outcomes_learned)
    assert learned == [0, 1, 2]


def test_undo_of_a_learned_judgment_restores_the_one_before(workspace):
    workspace.add([ADA, *(doc(n, "Ada Quill", author="a") for n in range(2))])
    seen = []
    for grade in ("vital", "garbage"):
        workspace.judge("ada", "0", grade)
        seen.append(scores(workspace)["ada", "1"])
    assert workspace.undo("ada", "0") == "vital"
    assert scores(workspace)["ada", "1"] == seen[0] != seen[1]
    assert [each.grade for each in workspace.judged()] == ["vital"]
    assert workspace.undo("ada", "0") is None
    assert (ids(workspace), workspace.judged()) == (["0", "1"], [])


def test_trying_judgments_out_gives_what_learning_them_does(tmp_path):
    stream, results = make_stream(3, size=60, unjudged="ignore"), []
    for grace in (True, False):
        with Workspace(tmp_path / f"{grace}.db") as workspace:
            workspace.add([*stream.targets, *stream.documents])
            for number, pair in enumerate(sorted(scores(workspace))[:8]):
                workspace.judge(*pair, GRADES[number % 4], grace=grace)
                workspace.inbox(wait=False)
            workspace.add([doc(99, "Nothing", time=workspace.status().clock)])
            results.append(scores(workspace))
            assert workspace.status().outcomes_learned == (0 if grace else 8)
    assert results[0] == pytest.approx(results[1])


def test_the_inbox_learns_while_another_holds_the_write_lock(workspace):
    workspace.add([ADA, *(doc(n, "Ada Quill", author="a") for n in range(3))])
    before = scores(workspace)
    workspace.judge("ada", "0", "neutral")
    with closing(sqlite3.connect(workspace.path)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert scores(workspace, wait=False)["ada", "1"] < before["ada", "1"]


def test_the_figures_count_what_happened(workspace):
    quiet = [doc(24 * n, "Ada Quill spoke", title="Ada Quill", source="A") for n in range(0, 40, 8)]
    rush = [doc(960 + n, f"Ada Quill left {n}", title="Ada Quill", source="B") for n in range(12)]
    workspace.add([ADA, *quiet, *rush])
    workspace.add([Judgment("ada", "0", "vital"), Judgment("ada", "960", "neutral")])
    timeline = workspace.desk.timeline("ada")
    assert [(p.start, p.candidates) for p in timeline if p.burst] == [(date(2024, 2, 10), 12)]
    assert (len(timeline), timeline[0].cited) == (41, 1)
    suggested = sum(each.grade in GRADES[2:] for each in workspace.assessments())
    totals = [(u.suggested, u.accepted, u.declined, u.missed) for u in workspace.desk.uptake()]
    assert [sum(column) for column in zip(*totals, strict=True)] == [suggested, 1, 1, 0]
    yields = [(y.source, y.candidates, y.judged, y.cited) for y in workspace.desk.yields()]
    assert yields == [("A", 5, 1, 1), ("B", 12, 1, 0)]
    assert sum(each.share for each in workspace.desk.reliance()) == pytest.approx(1)


def test_a_misdated_document_does_not_break_the_timeline(workspace):
    early = Document("old", at(0).replace(year=1, day=2), "Ada Quill")
    workspace.add([ADA, early])
    assert sum(period.candidates for period in workspace.desk.timeline("ada")) == 1
    workspace.add([doc(1, "Ada Quill"), doc(2, "Ada Quill")])
    assert sum(period.candidates for period in workspace.desk.timeline("ada")) == 2


@given(st.dictionaries(st.integers(0, 1000), st.integers(1, 9), min_size=1), st.integers(36, 90))
def test_gathering_days_loses_none(counts, most):
    periods = gather(sorted(counts.items()), 1000, most, keep_strays=True)
    assert len(periods) <= most
    assert sum(sums[0] for *_, sums in periods) == sum(counts.values())
