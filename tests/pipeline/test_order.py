"""The order of imports, and mistyped dates, leave no mark on the results."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from citeworthy import Judgment, Workspace, replay
from citeworthy.model.records import DAY
from citeworthy.pipeline.misdated import corrected_arrivals
from citeworthy.store.documents import Timed
from tests.support.news import covered
from tests.support.streams import ADA, FILLER, Stream, at, doc, make_stream, write_lines


@pytest.fixture
def twin(tmp_path):
    with Workspace(tmp_path / "twin.db") as opened:
        yield opened


def later(document, days):
    return replace(document, time=document.time + timedelta(days))


@pytest.mark.parametrize("is_dated", [True, False])
def test_judgments_imported_later_give_the_same_inbox(workspace, twin, tmp_path, is_dated):
    stream = make_stream(5, 30, "ignore")
    judgments = [j if is_dated else replace(j, time=None) for j in stream.judgments[::2]]
    tables = {"t": stream.targets, "d": stream.documents, "j": judgments}
    files = [write_lines(tmp_path / name, records) for name, records in tables.items()]
    twin.import_files(*files)
    for file in files:
        workspace.import_files(file)
    assert workspace.inbox(limit=99, wait=False) == twin.inbox(limit=99, wait=False) != []
    assert workspace.assessments() == twin.assessments()


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        ([1, 2, 63, 3, 4], [1, 2, 2, 3, 4]),
        ([1, 2, 63, 63, 3, 4, 5, 70], [1, 2, 2, 2, 3, 4, 5, 70]),
        ([1, 63, 2, 3, 33, 4, 5, 6], [1, 1, 2, 3, 3, 4, 5, 6]),
        ([366, 1, 2, 3], [1, 1, 2, 3]),
        # A pause, one late document, an archive after the news, and a list with the newest first.
        ([1, 2, 63, 64, 65], None),
        ([1, 2, 63, 3, 64, 65], None),
        ([500, 501, 1, 2, 3, 4, 5, 6], None),
        ([50, 40, 30, 20, 10], None),
    ],
)
def test_only_a_date_that_the_stream_contradicts_is_corrected(dates, expected):
    held = [max(dates[: n + 1]) for n in range(len(dates))]
    rows = [Timed(n, held[n] * DAY, date * DAY) for n, date in enumerate(dates)]
    corrected = dict(corrected_arrivals(rows, today=999 * DAY))
    assert [corrected.get(row.number, row.arrival) / DAY for row in rows] == (expected or held)


@pytest.mark.parametrize(("place", "days"), [(3, 61), (0, 365)])
def test_a_misdated_post_does_not_hold_the_clock(workspace, tmp_path, place, days):
    posts = [doc(n, f"Ada Quill {n}") for n in range(8)]
    posts[place] = later(posts[place], days)
    workspace.import_files(write_lines(tmp_path / "d", [*posts, *covered("ferry", 9)]))
    assert at(9) <= workspace.status().clock < at(24)
    [story] = workspace.stories.rising()
    assert story.pace > 0
    assert workspace.document(str(place)) == posts[place]


def test_a_corrected_record_sets_the_clock_back(workspace, twin):
    posts = [doc(n, f"Ada Quill {n}", author="a") for n in range(4)]
    mistyped = [*posts[:3], later(posts[3], 61)]
    for each, documents in ((workspace, mistyped), (twin, posts)):
        each.add([ADA, *documents])
        each.judge("ada", "0", "vital", grace=True)
    assert workspace.add(posts).revised == 1
    assert workspace.add(mistyped).revised == 0
    assert workspace.inbox() == twin.inbox()
    for each in (workspace, twin):
        each.add([doc(5, "Ada Quill", author="a")])
    assert (workspace.status().clock, workspace.assessments()) == (at(5), twin.assessments())


@pytest.mark.parametrize("is_corrected", [True, False])
def test_a_digest_or_edition_made_by_a_wrong_clock_hides_nothing(workspace, tmp_path, is_corrected):
    posts = [doc(n, f"Ada Quill on {word}", author=word) for n, word in enumerate(FILLER[:10])]
    workspace.add([ADA, *posts[:3], later(posts[3], 61)])
    digests = workspace.publishing.digests
    assert digests.write(len, at_least="neutral").count
    workspace.editions.keep("3")
    workspace.editions.close()
    workspace.import_files(write_lines(tmp_path / "d", posts[4 - is_corrected :]))
    assert workspace.status().clock == at(9)
    assert digests.preview(at_least="neutral").count == 6
    assert {item.lead.id for item in workspace.editions.shortlist().items} >= set("456789")


def test_a_misdated_post_does_not_let_a_replay_see_later_judgments(tmp_path):
    documents = [doc(n, "Ada Quill" if n in (0, 104) else "Dull", author="a") for n in range(105)]
    documents[102] = later(documents[102], 61)
    runs = [
        list(replay(Stream([ADA], documents, judgments, "ignore").write(tmp_path / name)))
        for name, judgments in (("a", []), ("b", [Judgment("ada", "0", "vital", at(200))]))
    ]
    assert runs[0] == runs[1]


def test_an_old_archives_story_is_not_open(workspace):
    workspace.add(covered("ferry", 0))
    workspace.add(later(each, -15 * 365) for each in covered("comet", 0))
    [open_story] = workspace.stories.rising()
    [archived] = (t for t in workspace.targets() if "comet" in t.name)
    assert "ferry" in open_story.headline
    assert not workspace.stories.get(archived.id).is_open
