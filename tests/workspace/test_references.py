import json
from datetime import datetime

import pytest
from typer.testing import CliRunner

from citeworthy import Document, InputError, Judgment, Workspace
from citeworthy.cli import app
from citeworthy.formats.exports import FORMATS, date_style_of
from citeworthy.formats.exports.citations import cite
from citeworthy.formats.exports.corrections import fields_of
from citeworthy.model.records import Deletion
from citeworthy.text.urls import clean_url
from tests.support.servers import Server
from tests.support.streams import ADA, at, doc

URL = "https://news.tribune.test/pier"


def fields(text="Words.", **given):
    return fields_of(cite(doc(1, text, **{"url": URL, "title": "Pier shut"} | given)))


@pytest.mark.parametrize(
    ("byline", "authors", "agency"),
    [
        ("By ADA QUILL and RONAN MCDONALD", "Quill, Ada; McDonald, Ronan", ""),
        ("ada@tribune.test (Ada van Quill)", "van Quill, Ada", ""),
        ("Ada Quill, Bo Lee Jr. & Cy Ott in Lisbon", "Quill, Ada; Lee, Bo, Jr.; Ott, Cy", ""),
        ("Quill, Ada", "Quill, Ada", ""),
        ("Quill, A., Lee, B. C.", "Quill, A.; Lee, B. C.", ""),
        ("Ada Quill, Political editor", "Quill, Ada", ""),
        ("Ada Quill / AFP", "Quill, Ada", "Agence France-Presse"),
        ("The Associated Press; Tribune staff reporter", "", "Associated Press"),
        ("Ports and Harbours Board", '"Ports and Harbours Board"', ""),
        ("The Tribune; desk@tribune.test", "", ""),
        ("松本一郎", "松本一郎", ""),
    ],
)
def test_a_byline_is_divided_into_people_and_an_agency(byline, authors, agency):
    found = fields(author=byline)
    assert (found["authors"], found["agency"]) == (authors, agency)


@pytest.mark.parametrize(
    ("host", "stated", "publication"),
    [
        ("edition.cnn.com", [], "CNN"),
        ("notcnn.com", [], "notcnn.com"),
        ("www.tribune.test", ["Harbour Tribune"], "Harbour Tribune"),
        ("tribune.test", ["Harbour Tribune", "Inland Tribune"], "tribune.test"),
        ("platform.test", ["Ada's Letters"], "platform.test"),
    ],
)
def test_a_page_that_gives_only_its_host_has_the_name_known_for_it(
    workspace, host, stated, publication
):
    bare = doc(9, "Words.", title="Pier shut", url=f"https://{host}/pier")
    named = [
        doc(n, f"Words {n}.", url=f"https://{host}/{n}", publication=name)
        for n, name in enumerate(stated)
    ]
    workspace.add([*named, bare])
    references = workspace.publishing.references
    assert references.cite(bare).site == references.publication(bare) == publication
    references.name_site(host, "My Name")
    assert references.cite(bare).site == references.publication(bare) == "My Name"


def test_an_agency_is_named_by_a_dateline_but_not_on_its_own_site():
    text = "LISBON, May 3 (Reuters) - The pier is shut."
    assert fields(text)["agency"] == "Reuters"
    assert fields(text, url="https://www.reuters.com/a", author="Reuters")["agency"] == ""


@pytest.mark.parametrize(
    ("title", "cited"),
    [
        ("Pier shut for the winter | Ports | The Tribune", "Pier shut for the winter"),
        ("North - South fer\xadry\u200b ends - Tribune", "North - South ferry ends"),
        ("Pier shut - but why?", "Pier shut - but why?"),
        ("می\u200cرود", "می\u200cرود"),
    ],
)
def test_a_title_loses_only_the_sites_name_and_invisible_characters(title, cited):
    assert fields(title=title)["title"] == cited


@pytest.mark.parametrize(
    ("given", "cited"),
    [
        ("a?id=7&ck_subscriber_id=5&ml_subscriber=9&_bhlid=x", "a?id=7"),
        ("a?partner=rss&ref=home", "a"),
        ("a?ref=4711&sid=3&pid=9", "a?ref=4711&sid=3&pid=9"),
        ("show.php?ref=pier", "show.php?ref=pier"),
        ("a?pk_id=12&pk_kwd=sea&utm_rank=3", "a?pk_id=12"),
        ("a#source", "a#source"),
        ("click/aHR0cHM6Ly9hLnRlc3QvYg==", "b"),
    ],
)
def test_a_link_keeps_only_its_real_parameters(given, cited):
    assert clean_url(f"https://a.test/{given}") == f"https://a.test/{cited}"


def test_the_day_is_the_publishers():
    evening = Document("1", datetime.fromisoformat("2024-05-03T22:00-07:00"), "Words.")
    assert (evening.time.day, cite(evening).date) == (4, "2024-05-03")


def test_a_page_declares_its_date_style():
    assert date_style_of("{{Use mdy dates|date=May 2024}}") == "mdy"
    assert date_style_of("<!-- {{Use mdy dates}} -->{{use_DMY_dates}}") == "dmy"
    assert date_style_of("Plain") == "iso"


@pytest.fixture
def references(workspace):
    documents = [doc(n, f"Ada Quill {n}", title=f"Pier {n}", url=f"{URL}{n}") for n in (1, 2)]
    workspace.add([ADA, *documents, *(Judgment("ada", n, "vital", at(9)) for n in "12")])
    return workspace.publishing.references


def test_corrections_reach_every_export_and_survive_a_dump(workspace, references, tmp_path):
    references.name_site("https://www.tribune.test/", "The Tribune")
    references.correct(
        f"{URL}1", title="Mended", authors='Lee, Bo; "Pier Friends"', date="2023-3-4"
    )
    assert references.write("1", dates="dmy").startswith(
        "<ref>{{cite news |last1=Lee |first1=Bo |author2=Pier Friends |date=4 March 2023"
        f" |title=Mended |url={URL}1 |work=The Tribune"
    )
    assert "The Tribune, January 1, 2024" in references.write("2", "markdown", dates="mdy")
    for name in FORMATS:
        content = workspace.publishing.export(name).content.decode()
        assert all(each in content for each in ("Mended", "The Tribune", "Pier Friends")), name
    for command in (["dump", tmp_path / "d"], ["restore", tmp_path / "d"]):
        db = workspace.path if command[0] == "dump" else tmp_path / "new.db"
        assert CliRunner().invoke(app, list(map(str, [*command, "--db", db]))).exit_code == 0
    with Workspace(tmp_path / "new.db") as restored:
        assert restored.publishing.references.get("1") == references.get("1")
    assert references.reset("1").fields["title"] == "Pier 1"


@pytest.mark.parametrize(
    "change", [{"date": "soon"}, {"url": "javascript:x"}, {"title": ""}, {"colour": "red"}]
)
def test_a_bad_correction_changes_nothing(references, change):
    with pytest.raises(InputError):
        references.correct("1", agency="Wire", **change)
    assert references.get("1").corrected == ()


def test_a_deletion_takes_the_corrections_along(workspace, references):
    references.correct("1", title="What it said")
    workspace.add([Deletion("1")])
    assert "What it said" not in references.write("1")


def test_archived_copies_are_looked_up_only_when_turned_on_and_once(workspace, references):
    copy = f"web.archive.org/web/20240102030405/{URL}1"
    closest = {"available": True, "status": "200", "url": f"http://{copy}"}
    with Server() as server:
        references.use_wayback(True, f"{server.url}/available")
        assert "still to look up: 2" in workspace.publishing.export("wikitext").notes[0]
        server["/available"] = json.dumps({"archived_snapshots": {"closest": closest}})
        for _ in range(2):
            assert (
                f"|archive-url=https://{copy} |archive-date=2024-01-02 |url-status=live"
                in references.write("1")
            )
        references.use_wayback(False)
        assert "archive" not in references.write("2")
        assert len(server.requests) == 2


def test_a_private_feeds_key_in_a_stored_link_is_never_cited(workspace):
    opml = '<opml><body><outline xmlUrl="https://tribune.test/rss?token=Zq81secret"/></body></opml>'
    workspace.sources.add_opml(opml.encode())
    workspace.add([doc(1, "Words.", title="Pier shut", url=f"{URL}?key=7&token=Zq81secret")])
    assert workspace.publishing.references.cite(workspace.document("1")).url == f"{URL}?key=7"
