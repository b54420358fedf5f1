import pytest

from citeworthy import InputError, Judgment, Target, Workspace
from tests.support.streams import at, doc

QUERY = Target("q", "topic", "My alert", query="battery AND recycl* -bin")
DOCUMENTS = [
    doc(0, "The council met. A stall sold one battery, and talk turned to recycled paper at last."),
    doc(1, "A battery plant will recycle each battery.", title="Battery recycling grows"),
    doc(2, "Put the battery in the recycling bin."),
    doc(3, "My alert: a plant grows."),
]


def shown(workspace, target=None):
    return [entry.document.id for entry in workspace.inbox(target, at_least="neutral")]


def candidates(workspace):
    return sorted(entry.document.id for entry in workspace.inbox())


@pytest.mark.parametrize("is_watched_first", [True, False])
def test_a_query_gives_a_topics_candidates_and_the_ranker_orders_them(workspace, is_watched_first):
    for part in ([QUERY], DOCUMENTS) if is_watched_first else (DOCUMENTS, [QUERY]):
        workspace.add(part)
    assert shown(workspace) == ["1", "0"]
    assert candidates(workspace) == ["0", "1"]
    assert workspace.inbox()[1].passage.match == "battery"


def test_near_is_shown_where_its_words_meet(workspace):
    text = "The battery is new. Nobody in the town had asked for it. Then a battery caught fire."
    fires = Target("n", "topic", "Fires", query="fire NEAR/1 battery")
    workspace.add([fires, doc(0, text, title="In town")])
    assert workspace.inbox()[0].passage.before == "Then a "


def test_a_match_without_words_is_shown(workspace):
    site = Target("s", "topic", "The paper", query="site:example.org")
    workspace.add([site, doc(0, "Rain", url="https://example.org/a"), doc(1, "The paper")])
    assert shown(workspace) == candidates(workspace) == ["0"]


def test_a_query_narrows_an_entity_however_a_document_was_found(workspace):
    workspace.add(
        [
            Target("a", "entity", "Apple", query="-pie"),
            doc(0, "Apple sells phones", thread="t"),
            doc(1, "Apple pie"),
            doc(2, "And pie too", thread="t"),
            doc(3, "Pie for all", author="Apple"),
            doc(4, "Phones"),
        ]
    )
    assert candidates(workspace) == ["0"]


def test_marks_hide_what_a_query_matches(workspace):
    def notice(number):
        return doc(
            number, f"Kerbside battery recycling collection moves to Tuesday, ward {number}."
        )

    marks = [Judgment("q", str(number), "garbage", at(number)) for number in range(4, 8)]
    workspace.add([QUERY, *marks, *DOCUMENTS, *map(notice, range(4, 9))])
    assert candidates(workspace) == ["0", "1", "8"]
    assert shown(workspace) == ["1", "0"]


def test_restarts_change_no_score(workspace, tmp_path):
    workspace.add([QUERY, *DOCUMENTS])
    for record in (QUERY, *DOCUMENTS):
        with Workspace(tmp_path / "cut.db") as cut:
            cut.add([record])
            answers = cut.assessments()
    assert answers == workspace.assessments()


def test_queries_come_from_a_table_and_a_bad_one_is_told_by_its_line(workspace, tmp_path):
    table = tmp_path / "targets.csv"
    table.write_text(
        "name,kind,query\nCells,topic,battery OR cell\nBad,topic,(a b\nc AND d,,\n,,tin*\n", "utf-8"
    )
    problems = []
    report = workspace.import_files(table, on_problem=problems.append)
    assert [(each.id, each.kind, each.query) for each in workspace.targets()] == [
        ("c-and-d", "entity", ""),
        ("cells", "topic", "battery OR cell"),
        ("tin", "topic", "tin*"),
    ]
    assert [each.line for each in problems] == [3]
    assert "character 1" in problems[0].cause
    assert "'c AND d' looks like a query" in report.notes[0]


@pytest.mark.parametrize(("kind", "cause"), [("topic", "nearly everything"), ("story", "topic")])
def test_a_query_must_suit_the_kind(workspace, kind, cause):
    with pytest.raises(InputError, match=cause):
        workspace.add([Target("t", kind, "Fruit", query="NOT pie")])


def test_a_name_that_is_written_as_a_query_is_watched_as_one(workspace):
    workspace.add(DOCUMENTS)
    target = workspace.watch("battery AND recycl*")
    assert (target.kind, target.query) == ("topic", "battery AND recycl*")
    assert candidates(workspace) == ["0", "1", "2"]
    assert workspace.edit(target.id, query="bin OR stall").name == "bin OR stall"
    with pytest.raises(InputError, match="looks like a query"):
        workspace.edit(target.id, query="")
    with pytest.raises(InputError, match="looks like a query"):
        workspace.watch("Cells", aliases=["cell OR battery"])


@pytest.mark.parametrize("kind", ["entity", "topic"])
def test_a_changed_query_finds_what_its_preview_told(workspace, kind):
    workspace.add([Target("t", kind, "battery"), *DOCUMENTS])
    before = candidates(workspace)
    for query, expected in [("battery -bin", ["0", "1"]), ("title:grows OR bin", ["1", "2"])]:
        preview = workspace.profiles.preview_query(query, "t")
        assert sorted(each.document.id for each in preview.examples) == expected
        assert workspace.target("t").query != query
        workspace.edit("t", query=query)
        assert sorted(shown(workspace)) == candidates(workspace) == expected
    workspace.edit("t", query="")
    assert candidates(workspace) == before
