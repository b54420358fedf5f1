"""A long document costs memory and room by its length, however many targets it names."""

import tracemalloc
from itertools import islice, product

import httpx
import pytest

from citeworthy import Judgment, Scan, Target, Workspace
from citeworthy.index.queries import index
from citeworthy.text.queries.parser import parse_query
from tests.support.desks import serving
from tests.support.streams import FILLER, doc, write_lines

LENGTH, TARGETS = 60_000, 100
# Holding the text once for each target would take three times this.
MOST_MEMORY = LENGTH * TARGETS // 3

NAMES = [f"{a} {b}".title() for a, b in islice(product(FILLER, FILLER[::-1]), TARGETS)]
ENTITIES = [Target(f"entity-{n}", "entity", name) for n, name in enumerate(NAMES)]
ALIASED = [Target(t.id, "entity", t.name, aliases=("a",)) for t in ENTITIES]
TOPICS = [Target(f"topic-{n}", "topic", f"Tides {n}", query="tide") for n in range(TARGETS // 4)]
_PADDING = "The tide rose over a wall that night, and then it fell. " * (LENGTH // TARGETS // 56)
TEXT = "\n\n".join(f"{name} spoke. {_PADDING}" for name in NAMES)


def peak(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def file_size(path, targets, text):
    with Workspace(path) as workspace:
        workspace.add([*targets, doc(1, text, title="Report")])
        assert len(workspace.assessments()) == len(targets)
    return path.stat().st_size


def reported(path, entities, topics):
    workspace = Workspace(path)
    workspace.add([*entities, *topics])
    workspace.pages.set_content(entities[0].id, "page.md", b"# Life\n\nShe built a dam.\n")
    workspace.add([doc(1, TEXT, title="Report")])
    assert len(workspace.assessments()) == len(entities + topics)
    return workspace


def test_the_inbox_holds_the_text_once(tmp_path):
    with (
        reported(tmp_path / "few.db", ENTITIES[:1], TOPICS[:1]) as few,
        reported(tmp_path / "many.db", ENTITIES, TOPICS) as many,
    ):
        # Each candidate has a cost of its own too, whatever the length.
        assert peak(many.inbox) - peak(few.inbox) < 2 * MOST_MEMORY
        assert len(many.inbox()) == 1


def test_what_was_cited_holds_the_text_once(tmp_path):
    with reported(tmp_path / "many.db", ENTITIES, []) as workspace:
        workspace.judgments.record_batch([Judgment(t.id, "1", "vital") for t in ENTITIES], "all")
        assert len(workspace.judged()) == TARGETS
        assert peak(workspace.judged) < MOST_MEMORY
    with serving(tmp_path / "many.db") as url, httpx.Client(base_url=url, trust_env=False) as desk:
        answer = desk.get("api/judgments?limit=3", timeout=60)
    assert answer.headers["transfer-encoding"] == "chunked"
    assert [each["document"]["text"] for each in answer.json()] == [TEXT] * 3


def test_a_scan_looks_once_for_an_alias_that_many_bear(tmp_path):
    stream = write_lines(tmp_path / "stream.jsonl", [doc(1, "a " * 2_000), doc(2, NAMES[1])])

    def scanned(targets):
        with Scan(targets, [stream], workers=1) as scan:
            assert b"".join(scan.pair_lines()).count(b"\n") == len(targets) + 1

    scanned(ALIASED[:2])
    assert peak(lambda: scanned(ALIASED)) - peak(lambda: scanned(ALIASED[:2])) < MOST_MEMORY


def test_queries_on_one_common_word_take_turns(monkeypatch):
    monkeypatch.setattr(index, "_OCCURRENCES_AT_ONCE", 5_000)
    queries = index.QueryIndex(parse_query(f"a NEAR/{n} a") for n in range(TARGETS))
    documents = [doc(1, "a " * 2_000), doc(2, "a b b b a")]
    pairs = sorted(zip(*queries.find(documents), strict=True))
    assert pairs == [(d, n) for d, gap in ((0, 0), (1, 3)) for n in range(gap, TARGETS)]
    assert peak(lambda: queries.find(documents)) < MOST_MEMORY


@pytest.mark.parametrize(
    ("targets", "text"),
    [
        (ENTITIES + TOPICS, TEXT),
        (ALIASED, "a " * (LENGTH // 2)),
    ],
    ids=["names and queries", "a one-letter alias"],
)
def test_the_file_follows_the_text(tmp_path, targets, text):
    short = file_size(tmp_path / "short.db", targets[:1], text[:100])
    assert file_size(tmp_path / "long.db", targets, text) - short < 5 * LENGTH
