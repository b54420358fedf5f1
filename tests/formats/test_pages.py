import gzip
from datetime import UTC, datetime

import pytest

from citeworthy import InputError
from citeworthy.formats.readers import pages
from citeworthy.formats.readers.pages import parse_page
from tests.support.samples import PROSE, SEEN, page, read_all


def record(number, body, *headers, status="200 OK", kind="text/html"):
    block = "\r\n".join([f"HTTP/1.1 {status}", f"Content-Type: {kind}", *headers, "", ""]).encode()
    opening = (
        f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: https://gazette.test/{number}\r\n"
        f"WARC-Date: 2025-06-01T00:00:00Z\r\nContent-Length: {len(block + body)}\r\n\r\n"
    )
    return opening.encode() + block + body + b"\r\n\r\n"


def test_a_page_gives_its_article():
    head = """<link rel="canonical" href="https://www.gazette.test/dredging/">
    <meta name="author" content="Ada Quill">
    <meta property="article:published_time" content="2024-02-13T10:30:00+01:00">"""
    html = page(f'{PROSE * 4}See <a href="/map">the map</a>.', head)
    found = parse_page(html.encode(), "https://gazette.test/dredging/amp?ref=home")
    assert (found.id, found.title) == ("https://gazette.test/dredging", "Dredging agreed")
    assert (found.text, found.author, found.lang) == (PROSE * 4 + "See the map.", "Ada Quill", "en")
    assert found.time == datetime(2024, 2, 13, 9, 30, tzinfo=UTC)
    assert found.links == ("https://gazette.test/map",)


@pytest.mark.parametrize("length", [1, 8])
@pytest.mark.parametrize(
    "around",
    [
        "<aside><p>{}</p></aside>",
        '<div class="sidebar"><p>{}</p></div>',
        '<div class="related-stories"><ul><li><a href="/a">{}</a></li></ul></div>',
        '<h3>Related</h3><ul><li><a href="/a">{}</a></li><li><a href="/b">More</a></li></ul>',
        "<footer><p>{}</p></footer>",
    ],
)
def test_a_name_beside_the_article_is_not_in_it(around, length):
    html = page(PROSE * length, around=around.format("Ilse Varnholt opens the new bridge today"))
    text = parse_page(html.encode()).text
    assert "harbour" in text
    assert "Varnholt" not in text


def test_a_page_saved_as_a_single_file(tmp_path):
    saved = (
        "From: <Saved by Blink>\nSnapshot-Content-Location: https://gazette.test/a\nDate: today\n"
        "Content-Type: multipart/related; boundary=b\n\n--b\nContent-Type: text/html\n\n"
        f"{page(around='<nav>Menu</nav>')}\n--b--\n"
    )
    [found], *_ = read_all(tmp_path / "a.mhtml", saved)
    assert (found.id, found.text) == ("https://gazette.test/a", (PROSE * 4).strip())


@pytest.mark.parametrize(
    "html",
    [
        page(around="<footer>© 2019 Gazette</footer>"),
        page(around='<aside><time itemprop="datePublished" datetime="2019-01-01"></time></aside>'),
        page(around='<div class="comment"><time datetime="2025-01-01T10:00">Today</time></div>'),
        page(head='<meta property="og:image" content="https://gazette.test/2019/03/04/a.jpg">'),
        page(head='<meta itemprop="dateCreated" content="2019-05-07T17:00:52+02:00">'),
        page(head='<meta property="article:published_time" content="0001-01-01T00:00:00Z">'),
        page().replace("<body>", '<body><header><b class="date">13 February 2024</b></header>'),
    ],
    ids=range(7),
)
def test_the_date_of_something_else_is_not_the_articles(html):
    found = parse_page(html.encode(), seen=SEEN)
    assert (found.time, found.undated) == (SEEN, True)


@pytest.mark.parametrize(
    "html",
    [
        page().replace("</h1>", '</h1><span class="date">13.02.2024</span>'),
        page().replace("</h1>", '</h1><time datetime="2024-02-13">Tuesday</time>'),
        page(head='<link rel="canonical" href="https://gazette.test/2024/02/13/dredging">'),
        page(
            head='<script type="application/ld+json">{"@type": "NewsArticle", "video": '
            '{"datePublished": "2020-01-01"}, "datePublished": "2024-02-13"}</script>'
        ),
    ],
    ids=range(4),
)
def test_a_date_from_the_byline_the_address_or_the_articles_own_data(html):
    assert parse_page(html.encode()).time == datetime(2024, 2, 13, tzinfo=UTC)


@pytest.mark.parametrize(
    "body", ["By {{ content.author.fullName }} " * 20, "You need to enable JavaScript to read on."]
)
def test_a_template_is_no_article(body):
    with pytest.raises(InputError, match="only a template"):
        parse_page(page(body).encode())


def test_the_name_of_the_section_is_not_part_of_the_title():
    html = page(head='<meta property="og:title" content="Dredging agreed--Ports">')
    assert parse_page(html.encode()).title == "Dredging agreed"


@pytest.mark.parametrize(
    ("encoding", "declared", "sent"),
    [("cp1251", "windows-1251", ""), ("cp1251", "", "windows-1251"), ("utf-8", "koi8-r", "")],
)
def test_encodings(encoding, declared, sent):
    html = page("Прилив. " + PROSE, f'<meta charset="{declared}">').encode(encoding)
    assert parse_page(html, content_type=f"text/html; charset={sent}").text.startswith("Прилив.")


@pytest.mark.parametrize(
    ("text", "encoding", "declared"),
    [("“Café”", "cp1252", "iso-8859-1"), ("胡喆", "gbk", "gb2312"), ("똠", "cp949", "euc-kr")],
)
def test_a_late_declaration_of_a_narrower_encoding(text, encoding, declared):
    html = page(text + PROSE, f'<!--{" " * 2_000}--><meta charset="{declared}">')
    assert parse_page(html.encode(encoding)).text.startswith(text)


def test_a_page_past_a_limit_is_refused(monkeypatch):
    with pytest.raises(InputError, match="levels deep"):
        parse_page(page("<div>" * 5_000).encode())
    with pytest.raises(InputError, match="200,000 tags"):
        parse_page(page("<br>" * 200_000).encode())
    monkeypatch.setattr(pages, "LARGEST_PAGE", 100)
    with pytest.raises(InputError, match="100 bytes"):
        parse_page(page().encode())


@pytest.mark.parametrize("packing", ["none", "whole", "each record"])
def test_a_warc_with_chunked_and_gzipped_bodies(tmp_path, packing):
    html, zipped = page().encode(), gzip.compress(page().encode())
    chunked = b"%x\r\n%b\r\n0\r\n\r\n" % (len(zipped), zipped)
    records = [
        record(1, html),
        record(2, zipped, "Content-Encoding: gzip"),
        record(3, chunked, "Content-Encoding: gzip", "Transfer-Encoding: chunked"),
        record(4, html, status="404 Not Found"),
        record(5, b"GIF89a", kind="image/gif"),
        record(6, b"<html><body></body></html>"),
    ]
    data = b"".join(map(gzip.compress, records) if packing == "each record" else records)
    data = gzip.compress(data) if packing == "whole" else data
    found, problems, notes = read_all(tmp_path / "crawl", data)
    assert [(each.url[-1], each.text) for each in found] == [
        (n, (PROSE * 4).strip()) for n in "123"
    ]
    assert (found[0].time, found[0].undated) == (SEEN, True)
    assert (problems, notes) == ([], ["left out pages with no article: 1"])


@pytest.mark.parametrize(
    ("tail", "cause"),
    [
        (record(2, page().encode())[:-100], "cut off"),
        (record(2, page().encode())[:40], "cut off"),
        (b"nonsense\r\n\r\n", "damaged"),
        (b"WARC/1.0\r\nA: " + b"a" * 2_000_000, "headers have over"),
    ],
    ids=range(4),
)
def test_a_broken_warc_gives_what_came_before(tmp_path, tail, cause):
    found, [problem], _ = read_all(tmp_path / "crawl", record(1, page().encode()) + tail)
    assert len(found) == 1
    assert problem.cause.startswith("record 2: ")
    assert cause in problem.cause


def test_a_body_that_swells_past_the_limit_costs_only_itself(tmp_path):
    swollen = record(1, gzip.compress(b" " * 21_000_000, 1), "Content-Encoding: gzip")
    found, [problem], _ = read_all(tmp_path / "crawl", swollen + record(2, page().encode()))
    assert len(found) == 1
    assert "record 1 (https://gazette.test/1): the page is over the limit" in problem.cause


def test_a_masthead_is_no_headline():
    html = f"""<title>North - South line opens - The Tribune</title><header><h1>The Tribune</h1>
    </header><article><h2>North - South line opens</h2><p>{PROSE * 4}</article>"""
    found = parse_page(html.encode(), "https://tribune.test/line")
    assert (found.title, found.publication) == ("North - South line opens", "The Tribune")


def test_stated_authors_publisher_and_day():
    head = """<meta property="og:site_name" content="gazette.test">
    <meta property="article:published_time" content="2024-02-14T03:00:00Z">
    <script type="application/ld+json">{"@graph": [{"@id": "#b", "name": "Bo Lee"},
    {"@type": "NewsArticle", "author": [{"name": "Ada Quill"}, {"@id": "#b"}],
    "publisher": {"name": "The Gazette"}, "datePublished": "2024-02-13T22:00-05:00"}]}</script>"""
    found = parse_page(page(head=head).encode())
    assert (found.author, found.publication) == ("Ada Quill; Bo Lee", "The Gazette")
    assert (found.time.day, found.local_date.day) == (14, 13)


def test_a_wall_gives_way_to_the_teaser():
    offer = "Subscribe now to read the rest. Already a member? Sign in with your account. " * 4
    teaser = '<meta name="description" content="The board has agreed to dredge.">'
    assert parse_page(page(offer, teaser).encode()).text == "The board has agreed to dredge."
    with pytest.raises(InputError, match="only a request"):
        parse_page(page(offer).encode())
    about = "The regulator fined a shop whose cookies tracked subscribers without consent. " * 4
    assert parse_page(page(about, teaser).encode()).text == about.strip()
