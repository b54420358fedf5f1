import csv
import io
import json
import re
from datetime import UTC, datetime
from urllib.parse import unquote

import feedparser
import mwparserfromhell
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from lxml import html as lxml_html
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from citeworthy import Document, InputError, Judgment, NotFoundError, Target
from citeworthy.cli import app
from citeworthy.formats.exports import FORMATS
from citeworthy.formats.exports.citations import Item, Listing, cite, one_line
from citeworthy.model.records import Account
from tests.support.streams import ADA, at, doc

SIGNS = [
    *"|={}[]<>&\"'`*_#~\\$()!-+@;:,.\n\r\t\0\x1b\u202e\uffff é語",
    *["}}", "{{x}}", "[[x]]", "''", "~~~~", "__TOC__", "</ref>", "<!--", "&amp;", "&#60;", "1."],
    *["<script>", "](javascript:x)", "]]>", "=cmd()", "ftp://x.example", "word", "{% x %}", "---"],
]
texts = st.lists(st.sampled_from(SIGNS), min_size=1, max_size=6).map("".join).filter(one_line)
schemes = st.sampled_from(["https://a.example/", "http://a.example/?q=", "javascript:", " data:"])
quick = settings(max_examples=50)


@st.composite
def items(draw):
    title, text, author, name, path = (draw(texts) for _ in range(5))
    document = doc(1, text, title=title, author=author, source="Wire", url=draw(schemes) + path)
    return Item(Target("t", "entity", name), cite(document), "vital", at(5))


def written(format, item):
    return FORMATS[format].write(Listing("Cited", [item]))


def links_of(item):
    return [item.citation.url] * bool(item.citation.url)


def test_a_links_password_is_never_published():
    item = Item(ADA, cite(doc(1, "", url="https://me:s3cret@a.example/@bo?to=a@b")), "vital")
    assert item.citation.url == "https://a.example/@bo?to=a@b"
    assert [name for name in FORMATS if "s3cret" in written(name, item)] == []


def check_page(page, item):
    citation = item.citation
    allowed = {"h1", "h2", "ul", "li", "a", "p", "blockquote", "bdi", "br", "span", "body", "div"}
    assert {each.tag for each in page.iter()} <= allowed
    assert page.find("h2").text_content() == one_line(item.target.name)
    assert [unquote(a.get("href")) for a in page.iter("a")] == list(map(unquote, links_of(item)))
    [entry] = page.iter("li")
    assert entry.text_content().strip().startswith(f"{citation.title} — {citation.byline}")
    assert citation.passage in entry.text_content()


@quick
@given(items())
def test_only_web_addresses_are_links(item):
    assert re.fullmatch(r"(https?://a\.example/[^\s<>\"|{}\[\]]*)?", item.citation.url)


@quick
@given(items())
def test_text_stays_text_in_markdown(item):
    text = written("markdown", item)
    assert "{{" not in text and "{%" not in text
    rendered = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    check_page(lxml_html.fromstring(rendered), item)


@quick
@given(items())
def test_text_stays_text_in_html(item):
    check_page(lxml_html.fromstring(written("html", item)).body, item)


@quick
@given(items())
def test_text_stays_text_in_wikitext(item):
    text = written("wikitext", item)
    page = mwparserfromhell.parse(text)
    [heading], [template] = page.filter_headings(), page.filter_templates()
    assert heading.title.strip_code().strip() == one_line(item.target.name)
    assert [str(tag.tag) for tag in page.filter_tags()] == ["li", "ref"]
    assert not page.filter_wikilinks() and not page.filter_comments()
    assert len(page.filter_external_links()) == len(links_of(item))
    assert not re.search(r"~~~|__TOC__", text.replace(item.citation.url, ""))
    fields = {str(p.name): p.value.strip_code().strip() for p in template.params}
    assert unquote(fields.pop("url", "")) == unquote(item.citation.url)
    assert fields.pop("access-date", None) == ("2024-01-01" if item.citation.url else None)
    expected = {"title": item.citation.title}
    names = [fields.pop(key) for key in list(fields) if re.match("author|last|first", key)]
    assert len(names) == sum(1 + bool(author.first) for author in item.citation.authors)
    assert all(author.last in names for author in item.citation.authors)
    assert fields == expected | {"date": "2024-01-01", "work": "Wire"}


@quick
@given(items())
def test_no_cell_is_a_formula(item):
    text = written("csv", item).removeprefix("\ufeff")
    [row] = csv.DictReader(io.StringIO(text, newline=""))
    assert row["title"].replace("'", "") == item.citation.title.replace("'", "")
    for separator in ",;":
        for cells in csv.reader(io.StringIO(text, newline=""), delimiter=separator):
            assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)


@quick
@given(items())
def test_text_stays_text_in_atom(item):
    content = written("atom", item).encode()
    root = etree.fromstring(content)
    assert root.findtext("{*}entry/{*}title") == item.citation.title
    feed = feedparser.parse(io.BytesIO(content))
    [entry] = feed.entries
    assert not feed.bozo and feed.version == "atom10"
    assert entry.title_detail.type == entry.content[0].type == "text/plain"
    assert len(entry.get("links", [])) == len(links_of(item))


@pytest.fixture
def cited(workspace):
    private = Account(name="Cy", members_only=True)
    documents = [
        doc(
            1,
            "Ada Quill won.",
            title="A win",
            url="https://www.wire.example/1?utm_source=x",
            author="Jo Lee",
            lang="de",
        ),
        doc(2, "Ada Quill, a life", title="About", url="https://a.example/2", undated=True),
        doc(3, "Ada Quill said so", author="did:1", account=private, url="https://s.example/3"),
        doc(4, "", url="https://s.example/4", deleted=True),
        doc(5, "Ada Quill passed by"),
        doc(6, "Ada Quill wins a prize. Ada Quill spoke.", title="Ada Quill wins"),
    ]
    judgments = [Judgment("ada", str(n), "vital", at(10 + n)) for n in (1, 2, 3, 4, 5)]
    workspace.add([ADA, *documents, *judgments, Judgment("ada", "5", "neutral", at(30))])
    return workspace.publishing


def test_references_follow_the_templates(cited):
    assert cited.export("wikitext").content.decode().splitlines()[1:] == [
        "* https&#58;//s.example/4<ref>{{cite web |date=2024-01-01 |title=https&#58;//s.example/4"
        " |url=https://s.example/4 |website=s.example |access-date=2024-01-01}}</ref>",
        "* Ada Quill said so<ref>{{cite web |author=Cy |date=2024-01-01 |title=Ada Quill said so"
        " |url=https://s.example/3 |website=s.example |access-date=2024-01-01}}</ref>",
        "* About<ref>{{cite web |title=About |url=https://a.example/2 |website=a.example"
        " |access-date=2024-01-01}}</ref>",
        "* A win<ref>{{cite news |last=Lee |first=Jo |date=2024-01-01 |title=A win"
        " |url=https://www.wire.example/1 |work=wire.example |language=de"
        " |access-date=2024-01-01}}</ref>",
    ]
    assert cited.reference("1", "markdown").startswith("[A win](https://www.wire.example/1) — Jo")


def test_csl_json(cited):
    *_, undated, article = json.loads(cited.export("csl-json").content)
    assert undated["type"] == "webpage" and "issued" not in undated
    assert article == {
        "id": "1",
        "type": "article-newspaper",
        "title": "A win",
        "author": [{"family": "Lee", "given": "Jo"}],
        "container-title": "wire.example",
        "issued": {"date-parts": [[2024, 1, 1]]},
        "accessed": {"date-parts": [[2024, 1, 1]]},
        "URL": "https://www.wire.example/1",
        "language": "de",
        "abstract": "Ada Quill won.",
    }


def test_a_date_yet_to_come_is_never_cited():
    assert cite(Document("1", datetime(9999, 1, 1, tzinfo=UTC), "text")).date == ""


def test_a_feed_keeps_its_ids_and_leaves_out_members_only_posts(cited, workspace):
    def entries():
        result = cited.feed("Ada Quill", which="cited", address="http://localhost/ada.atom")
        return feedparser.parse(io.BytesIO(result.content)).entries

    before = entries()
    assert [entry.link[-1] for entry in before] == ["4", "2", "1"]
    assert "published" not in before[1]
    workspace.judge("ada", "6", "vital")
    assert [entry.id for entry in entries()[1:]] == [entry.id for entry in before]


def test_choosing_what_to_export(cited):
    def ids(**choice):
        lines = cited.export("jsonl", **choice).content.splitlines()
        return [json.loads(line)["document"] for line in lines]

    assert ids(since=at(13)) == ["4", "3"]
    assert ids(limit=1, target="ada") == ["4"]
    assert ids(which="suggested") == ["6"]
    assert ids(which="suggested", since=at(7)) == []
    assert cited.export("md", target="Ada Quill").filename == "cited-ada.md"
    with pytest.raises(InputError, match="choose one of"):
        cited.export("docx")
    with pytest.raises(NotFoundError):
        cited.export(target="nobody")


def test_the_command_takes_the_format_from_the_file(cited, workspace, tmp_path):
    out = tmp_path / "Cited.CSV"
    result = CliRunner().invoke(app, ["export", "--db", str(workspace.path), "--out", str(out)])
    assert result.exit_code == 0
    assert len(list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))) == 4
