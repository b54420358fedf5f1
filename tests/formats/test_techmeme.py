"""Techmeme's pages and feed."""

import gzip
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from citeworthy import Document, InputError
from citeworthy.cli import app
from citeworthy.connectors.articles import ArticleFetcher
from citeworthy.formats.readers.techmeme import is_techmeme, open_techmeme, read_techmeme
from tests.support.servers import Server

STORY = "techmeme-180320p7"
NOON = datetime(2018, 3, 20, 12, tzinfo=UTC)


def tweet_id(minutes):
    return str(int((NOON.timestamp() + 60 * minutes) * 1000 - 1_288_834_974_657) << 22)


def row(byline, url, text):
    return f'<div class="di"><cite>{byline}:</cite> <a href="{url}">{text}</a></div>'


def item(key, url, headline, groups=""):
    return f"""<div class="itc1"><div class="itc2" id="{key}"><div class="item">
    <table class="shrtbl"><tr><td><cite>Ida Marsh / <a href="http://a.example/">A</a>:</cite>
    <td><span pml="{key}" twid="{tweet_id(0)}"></span></table>
    <div class="ii"><strong><a class="ourh" href="{url}">{headline}</a></strong>
    &mdash; It hums &hellip;</div>{groups}</div></div></div>"""


def page(more=1, saved="March 20, 2018, 4:00 PM", lead="http://a.example/kettle"):
    articles = (row("<a>B</a>", f"http://b.example/{n}", f"Kettle {n}") for n in range(more))
    groups = f"""<div class="dbpt"><span class="drhed">More:</span><a href="http://b.example/0">B</a>
    </div><div class="dbpt"><div class="drhed">More:</div>{"".join(articles)}</div>
    <div class="dbpt"><div class="drhed">Tweets:</div>
    {row("Bo / <a>@BoT</a>", f"http://twitter.com/bot/status/{tweet_id(5)}", "Mine leaks …")}</div>
    <div class="dbpt"><div class="drhed">Unheard of:</div>
    {row("<a>@cy</a>", "https://social.example/cy/1", "Tea for all")}</div>"""
    return f"""<html><title>Techmeme</title><a href="https://www.techmeme.com/"></a>
    <div id="thisdate"><span>{saved}</span></div><div class="clus">
    {item("180320p7", lead, "A “smart” kettle", groups)}
    <div class="relitems">{item("180320p8", "http://c.example/why", "Why kettles")}</div></div>
    """.encode()


FEED = b"""<?xml version="1.0"?><rss version="2.0"><channel><title>Techmeme</title>
<link>https://www.techmeme.com/</link><item><title>A kettle (Ida Marsh/A)</title>
<description><![CDATA[<P>Ida Marsh / <A HREF="http://a.example/">A</A>:<BR><SPAN><B>
<A HREF="https://a.example/kettle">A kettle</A></B></SPAN> &mdash; It hums a tune.</P>]]>
</description><pubDate>Tue, 20 Mar 2018 07:55:00 -0400</pubDate>
<guid>https://www.techmeme.com/180320/p7#a180320p7</guid></item></channel></rss>"""


def saved(folder, name, data):
    (folder / name).write_bytes(data)
    return folder / name


def test_a_page_gives_stories_with_ordered_articles_and_cited_posts():
    edition = read_techmeme(page(2), "page")
    story, related = edition.targets
    assert (story.id, story.name, story.time) == (STORY, "A “smart” kettle", NOON)
    assert [(a.url, a.author, a.text) for a in story.articles] == [
        ("http://a.example/kettle", "Ida Marsh", "It hums …"),
        ("http://b.example/0", "", ""),
        ("http://b.example/1", "", ""),
    ]
    assert [a.title for a in related.articles] == ["Why kettles"]
    other, tweet = edition.documents
    assert (tweet.id, tweet.author, tweet.time) == (tweet_id(5), "@bot", NOON.replace(minute=5))
    assert other.undated
    assert {(j.target, j.grade, j.time) for j in edition.judgments} == {
        (STORY, "vital", NOON.replace(hour=20))
    }


def test_snapshots_and_the_feed_merge_in_any_order(workspace, tmp_path):
    early, feed = saved(tmp_path, "early.html", page(1)), saved(tmp_path, "feed.xml", FEED)
    late = saved(tmp_path, "late.html.gz", gzip.compress(page(3, "March 21, 2018, 2:00 AM")))
    report = workspace.import_files(feed, late, early)
    assert (report.targets, report.documents, report.judgments) == (2, 2, 2)
    story = workspace.target(STORY)
    assert (len(story.articles), story.articles[0].text, story.time) == (4, "It hums a tune.", NOON)
    workspace.judge(STORY, tweet_id(5), "neutral")
    workspace.unwatch("techmeme-180320p8")
    report = workspace.stories.import_techmeme(early, feed, late)
    assert (report.targets, report.documents, report.judgments) == (0, 0, 0)
    assert [post.text for post in workspace.stories.get(STORY).cited] == ["Tea for all"]


def test_a_citation_meets_the_real_post(workspace, tmp_path):
    time = NOON.replace(minute=5)
    tweet = Document(tweet_id(5), time, "Mine leaks badly", links=("https://b.example/0",))
    other = Document("cy-1", time, "Tea!", url="https://social.example/cy/1")
    workspace.add([tweet, other])
    assert workspace.stories.import_techmeme(saved(tmp_path, "p.html", page())).documents == 0
    assert set(workspace.stories.get(STORY).cited) == {tweet, other}
    assert [(each.target, each.document) for each in workspace.assessments()] == [(STORY, tweet.id)]


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"<html><title>Techmeme turns ten</title><a href='https://techmeme.com'>",
        page().replace(b"<title>Techmeme", b"<title>Mediagazer"),
        FEED.replace(b"<title>Techmeme", b"<title>Gazette"),
    ],
)
def test_another_page_is_refused_by_name_before_anything_is_imported(workspace, tmp_path, data):
    assert not is_techmeme(data)
    paths = [saved(tmp_path, "good.html", page()), saved(tmp_path, "other.html", data)]
    result = CliRunner().invoke(
        app, ["stories", "import", *map(str, paths), "--db", str(workspace.path)]
    )
    assert f"{paths[1]} is not a Techmeme page or feed" in str(result.exception)
    assert workspace.targets() == []


def test_a_page_that_is_cut_off_gives_what_it_has_or_a_clear_error():
    whole, counts = page(), set()
    for end in range(0, len(whole), 37):
        try:
            counts.add(len(read_techmeme(whole[:end], "cut.html").targets))
        except InputError as error:
            assert "cut.html" in str(error)
    assert counts == {1, 2}


def test_the_text_of_articles_can_be_fetched_but_not_from_this_machine(
    workspace, tmp_path, monkeypatch
):
    text = "The kettle hums a tune while it boils, and its maker says that this is on purpose. " * 9
    with Server() as server:
        server["/kettle"] = f"<html><title>Kettle</title><article><p>{text}</p></article></html>"
        feed = FEED.replace(b"https://a.example/kettle", f"{server.url}/kettle".encode())
        path = saved(tmp_path, "feed.xml", feed)
        [note] = workspace.stories.import_techmeme(path, fetch=True).notes
        assert "/kettle" in note
        assert not server.requests
        fetch = ArticleFetcher.fetch
        monkeypatch.setattr(
            ArticleFetcher, "fetch", lambda self, url, trusted: fetch(self, url, url)
        )
        workspace.stories.import_techmeme(path, fetch=True)
    assert workspace.target(STORY).articles[0].text == text.strip()


@pytest.mark.parametrize(
    ("name", "stories", "articles", "cited"),
    [
        ("2018-excerpt.html", 2, 11, 3),
        ("2026-feed-excerpt.xml", 2, 2, 0),
        ("2010-frontpage.http-response.html", 40, 322, 2),
    ],
)
def test_real_pages(shared, name, stories, articles, cited):
    path = shared / "formats" / "techmeme" / name
    assert is_techmeme(path.read_bytes()[:4_096])
    edition = open_techmeme(path)
    found = [article for story in edition.targets for article in story.articles]
    assert (len(edition.targets), len(found), len(edition.judgments)) == (stories, articles, cited)
    assert all(article.title and article.url for article in found)
