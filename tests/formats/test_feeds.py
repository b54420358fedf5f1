import json
from datetime import UTC, datetime

import pytest

from citeworthy import Document, InputError
from citeworthy.formats.readers import feeds
from citeworthy.formats.readers.feeds import parse_feed
from citeworthy.formats.readers.full_text import with_page
from citeworthy.formats.readers.subscriptions import Subscription, discover_feeds, parse_opml
from citeworthy.text.urls import clean_url
from tests.support.samples import PROSE, SEEN, item, page, read_all, rss

LINK = "https://gazette.test/tide"


def documents(text, **options):
    return [each.document for each in parse_feed(text.encode(), seen=SEEN, **options).items]


@pytest.mark.parametrize(
    "date",
    [
        "Tue, 13 Feb 2024 04:30:00 EST",
        "Tue, 13 Feb 2024 01:30:00 PST",
        "Tue, 13 Feb 2024 16:30:00 GMT+7",
        "Tue, 13 Feb 2024 09:30:00",
        "2024-02-13 09:30:00",
        "mar, 13 feb 2024 10:30:00 +0100",
        "2024年2月13日 09:30",
        "Tue Feb 13 2024 10:30:00 GMT+0100 (Central European Standard Time)",
        "Tue, 13 Feb 2024 10:30:00 Europe/Berlin",
        "Tue, 13 Feb 2024 18:30:00 PM JST",
    ],
)
def test_dates_name_the_right_instant(date):
    [document] = documents(rss(item(pubDate=date)))
    assert (document.time, document.undated) == (datetime(2024, 2, 13, 9, 30, tzinfo=UTC), False)


@pytest.mark.parametrize(
    "date",
    [
        "Thu, 01 Jan 1970 00:00:00 +0000",
        "Mon, 01 Jan 0001 00:00:00 +0000",
        "Wed, 30 Nov -0001 00:00:00 +0000",
        "2024-13-02 10:00:00",
    ],
)
def test_a_stand_in_or_impossible_date_is_none(date):
    assert documents(rss(item(pubDate=date)))[0].undated


def test_a_private_feeds_password_stays_out_of_its_documents():
    content = rss(item(link="/a", description="&lt;a href='b'&gt;b&lt;/a&gt;"), home="/")
    feed = parse_feed(content.encode(), address="https://kim:s3cret@gazette.test/feed")
    assert feed.items[0].document.url == "https://gazette.test/a"
    assert "s3cret" not in repr(feed)


def test_a_missing_date_is_never_guessed_and_a_wild_one_goes_by_first_sight():
    dates = ["", "31 Dec 9999 00:00 GMT", "2024", "2 Jan 2024", "1 Jan 2024"]
    found = documents(rss(*(item(f"n{n}", pubDate=date) for n, date in enumerate(dates))))
    assert [(each.title, each.time.year, each.undated) for each in found] == [
        *(("n4", 2024, False), ("n3", 2024, False)),
        *(("n2", 2025, True), ("n1", 9999, False), ("n0", 2025, True)),
    ]


@pytest.mark.parametrize(
    "fields",
    [
        lambda n: {"guid": "same", "link": f"{LINK}/{n}"},
        lambda n: {"guid": n, "link": LINK},
        lambda n: {"guid": "same", "link": LINK},
        lambda n: {},
    ],
)
def test_shared_guids_and_links_give_ten_documents_with_lasting_ids(fields):
    def ids(numbers):
        found = documents(rss(*(item(f"n{n}", **fields(n)) for n in numbers)))
        return {document.title: document.id for document in found}

    assert len(set(ids(range(10)).values())) == 10
    assert ids(range(3, 13))["n5"] == ids(range(10))["n5"]


def test_an_entry_keeps_its_id_when_its_guid_or_its_link_changes():
    first = parse_feed(rss(item("Tide", guid="a", link=LINK)).encode())
    [retitled] = documents(rss(item("High tide", guid="b", link=LINK + "?utm_source=rss")))
    [moved] = documents(rss(item("Tide", guid="a", link=LINK + "s")), known=first.identities)
    assert first.items[0].document.id == retitled.id == moved.id
    assert retitled.url == LINK + "?utm_source=rss"


def test_an_entry_keeps_its_id_when_a_new_one_takes_the_same_link():
    old = item("Old", guid="1", link=LINK)
    first = parse_feed(rss(old).encode())
    kept, new = documents(rss(item("New", guid="2", link=LINK), old), known=first.identities)
    assert first.items[0].document.id == kept.id != new.id


def test_remarks_on_an_article_elsewhere_are_another_document():
    [own] = documents(rss(item(link=LINK)))
    [remark] = documents(rss(item(link=LINK), home="https://blog.test"))
    assert own.id != remark.id


@pytest.mark.parametrize(
    ("encoding", "declared", "sent"),
    [
        ("koi8-r", "koi8-r", None),
        ("koi8-r", "koi8-r", "utf-8"),
        ("koi8-r", "koi8-r", "ISO-8859-1"),
        ("cp1251", "utf-8", "windows-1251"),
        ("utf-8", "utf-8", "iso-8859-1"),
        ("utf-8", "koi8-r", "utf-8"),
        ("utf-8-sig", "utf-8", "windows-1251"),
        ("utf-16", "utf-16", None),
    ],
)
def test_encodings(tmp_path, encoding, declared, sent):
    data = f'<?xml version="1.0" encoding="{declared}"?>{rss(item("Прилив"))}'.encode(encoding)
    feed = parse_feed(data, {"Content-Type": f"text/xml; charset={sent}"} if sent else None)
    assert (feed.items[0].document.title, feed.warnings) == ("Прилив", ())
    if not sent:
        assert read_all(tmp_path / "feed", data)[0][0].title == "Прилив"


def test_a_badly_formed_feed_is_read_with_a_warning(tmp_path):
    feed = rss(item("AT&T and R & D", description="one&nbsp;two\x08"), item("Next"))
    (_, first), problems, [note] = read_all(tmp_path / "feed", feed)
    assert (first.title, first.text, problems) == ("AT&T and R & D", "one two", [])
    assert "not well-formed" in note


def test_a_cut_feed_gives_its_whole_entries(tmp_path):
    items = [{"id": n, "content_text": f"entry {n} in full"} for n in range(3)]
    as_json = json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": items})
    as_xml = rss(*(item(guid=each["id"], description=each["content_text"]) for each in items))
    for whole in (as_json, as_xml):
        found, [problem], _ = read_all(tmp_path / "feed", whole[: whole.index("2 in")])
        assert [each.text for each in found] == ["entry 1 in full", "entry 0 in full"]
        assert "cut off" in problem.cause


def test_an_atom_entry():
    feed = parse_feed(
        b"""<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en-GB"><title>G</title>
        <author><name>Ada</name></author><entry><title type="html">A &lt;b&gt;tide</title>
        <link href="/tide"/><published>2024-01-01T00:00:00Z</published>
        <updated>2024-01-02T00:00:00Z</updated><summary>Short</summary><content type="html">
        &lt;p>One &lt;a href="map">two&lt;/a>&lt;p>Three&lt;script>x&lt;/script></content>
        </entry></feed>""",
        address="https://gazette.test/atom",
    )
    [entry] = feed.items
    found = entry.document
    assert (found.title, found.author) == ("A tide", "Ada")
    assert found.text == "Short\n\nOne two\n\nThree"
    assert (found.url, found.links, found.lang) == (LINK, ("https://gazette.test/map",), "en")
    assert (found.time.day, entry.summary_only) == (1, True)


def test_a_summary_is_told_from_a_whole_article():
    texts = [PROSE, PROSE * 20, PROSE * 20 + "[…]"]
    items = (item(link=f"{LINK}/{n}", description=text) for n, text in enumerate(texts))
    feed = parse_feed(rss(*items).encode())
    assert [each.summary_only for each in feed.items] == [True, False, True]
    assert (feed.title, feed.ttl) == ("Gazette", 5400)


@pytest.mark.parametrize("data", [page(), "", "{}", "/etc/hosts", '{"a":' * 100_000], ids=range(5))
def test_what_is_no_feed_is_refused(data):
    with pytest.raises(InputError, match=r"not a feed|nested too deeply"):
        parse_feed(data.encode())


def test_a_feed_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(feeds, "LARGEST_FEED", 100)
    found, [problem], _ = read_all(tmp_path / "feed", rss(item()))
    assert (found, problem.cause) == ([], "the feed is over the limit of 100 bytes")


def test_entities_that_unfold_past_the_limit_are_refused():
    def feed(length):
        doctype = f'<!DOCTYPE rss [\n<!ENTITY a "{"a" * length}">\n]>'
        return f'<?xml version="1.0"?>\n{doctype}\n{rss(item("&a;" * length))}'

    assert documents(feed(3))[0].title == "a" * 9
    with pytest.raises(InputError, match="entities could unfold"):
        documents(feed(20_000))


def test_opml_with_folders_repeats_and_a_bare_ampersand():
    opml = """<?xml version="1.0" encoding="iso-8859-1"?><opml><head><title>Mine</title></head>
    <body><outline text="News"><outline text="Café" xmlUrl="https://a.test/?x=1&copy=2"/>
    <outline title="B" xmlUrl="feed://b.test/rss"/></outline><outline xmlUrl="http://b.test/rss"/>
    <outline xmlUrl="file:///notes"/></body></opml>"""
    assert parse_opml(opml.encode("latin-1")) == [
        Subscription("https://a.test/?x=1&copy=2", "Café"),
        Subscription("http://b.test/rss", "B"),
        Subscription("file:///notes"),
    ]
    for other in (page().encode(), b""):
        with pytest.raises(InputError, match="not an OPML"):
            parse_opml(other)


def test_a_page_announces_its_feeds():
    head = '<link rel="alternate" hreflang="de" href="/de"><base href="/news/">'
    head += '<link rel="Alternate" type="application/rss+xml" title="All" href="rss">'
    found = discover_feeds(page(head=head).encode(), "https://gazette.test/a/b")
    assert found == [Subscription("https://gazette.test/news/rss", "All")]
    assert discover_feeds(b"", "https://gazette.test") == []


@pytest.mark.parametrize(
    ("date", "hour", "note"),
    [
        ("Di, 13 Feb 2024 10:30:00 MEZ", 9, ""),
        ("2024-02-13 15:00:00 +0530 IST", 9, ""),
        ("mar., 13 févr. 2024 10:30:00 +0100", 9, ""),
        ("Ter, 13 Fev 2024 06:30:00 -0300", 9, ""),
        ("Tue, 13 Feb 2024 15:30:00 IST", 15, "the time zone IST is unknown or ambiguous"),
    ],
)
def test_local_months_and_zones(date, hour, note):
    feed = parse_feed(rss(item(pubDate=date)).encode())
    assert feed.items[0].document.time == datetime(2024, 2, 13, hour, 30, tzinfo=UTC)
    assert "".join(feed.warnings).partition(",")[0] == note


def channel(title, home, entry):
    spaces = (
        'xmlns:media="http://search.yahoo.com/mrss/" xmlns:dc="http://purl.org/dc/elements/1.1/"'
    )
    head = f"<title>{title}</title><link>{home}</link><managingEditor>Ed Itor</managingEditor>"
    whole = f'<rss version="2.0" {spaces}><channel>{head}<item>{entry}</item></channel></rss>'
    return parse_feed(whole.encode(), seen=SEEN).items


def test_a_caption_is_no_text_and_every_author_is_kept():
    entry = f"<title>Tide | The Gazette</title><link>{LINK}</link><description>Low.</description>"
    entry += '<media:description type="plain">A long caption of a photo.</media:description>'
    [unsigned] = channel("Sea news | The Gazette", "https://gazette.test", entry)
    found = unsigned.document
    assert (found.title, found.text, found.author) == ("Tide", "Low.", "")
    assert found.publication == "The Gazette"
    entry += "<dc:creator>By Bo Lee</dc:creator><author>c@gazette.museum (Cy Ott)</author>"
    assert channel("G", "", entry)[0].document.author == "Bo Lee; Cy Ott"


def test_a_release_is_named_after_its_project():
    [release] = channel("Release notes from tidal", "", "<title>v2.1.0</title>")
    assert release.document.title == "tidal v2.1.0"


def test_a_submission_is_an_article_and_a_post_about_it():
    def items(points):
        thread = "https://news.ycombinator.com/item?id=1"
        lines = (f"Article URL: {LINK}", f"Comments URL: {thread}", f"Points: {points}")
        entry = f"<title>Tide</title><link>{LINK}</link><comments>{thread}</comments>"
        entry += "<dc:creator>sam</dc:creator><pubDate>1 May 2025 10:00 GMT</pubDate>"
        entry += f"<description><![CDATA[<p>{'<p>'.join(lines)}]]></description>"
        return channel("Hacker News", "https://news.ycombinator.com/", entry)

    article, post = (each.document for each in items(3))
    assert (article.id, article.author, article.undated) == (LINK, "", True)
    assert (post.links, post.likes, post.account.handle) == ((LINK,), 3, "sam")
    assert [each.document.text for each in items(90)] == [article.text, post.text]
    assert [each.summary_only for each in items(3)] == [True, False]


def test_a_link_post_on_reddit_leads_to_its_article():
    thread = "https://www.reddit.com/r/sea/comments/1/wow"
    text = f'submitted by /u/sam <br><a href="{LINK}">[link]</a> <a href="{thread}">[comments]</a>'
    entry = f"<title>Wow</title><link>{thread}</link><description><![CDATA[{text}]]></description>"
    article, post = channel("sea", "https://www.reddit.com/r/sea", entry)
    assert (article.document.url, article.needs_page) == (LINK, True)
    assert (post.document.text, post.document.links) == (LINK, (LINK,))


def test_a_news_search_names_the_publisher_only_as_the_publication():
    entry = "<title>Tide turns - Sea Times</title><link>https://finder.test/a/XYZ</link>"
    entry += "<description>Tide turns Sea Times</description>"
    entry += '<source url="https://www.st.test">Sea Times</source>'
    found = channel("Results", "https://finder.test", entry)[0].document
    assert (found.title, found.text) == ("Tide turns", "")
    assert (found.source, found.publication) == ("st.test", "Sea Times")


def test_opml_that_is_nested_too_deeply_is_refused():
    def nested(levels):
        return f'<opml>{"<outline>" * levels}<outline xmlUrl="{LINK}"/></opml>'.encode()

    assert parse_opml(nested(240)) == [Subscription(LINK)]
    with pytest.raises(InputError, match="nested over 250 levels"):
        parse_opml(nested(5_000))


def entry_with(more, head=""):
    spaces = {
        "content": "http://purl.org/rss/1.0/modules/content/",
        "itunes": "http://www.itunes.com/dtds/podcast-1.0.dtd",
        "yandex": "http://news.yandex.ru",
    }
    declared = "".join(f' xmlns:{name}="{url}"' for name, url in spaces.items())
    entry = f"{head}<item><title>Tide</title><link>{LINK}</link>{more}</item>"
    return documents(rss(entry).replace("<rss", f"<rss{declared}"))[-1]


@pytest.mark.parametrize("tag", ["content:encoded", "itunes:summary", "yandex:full-text"])
def test_a_teaser_is_kept_unless_it_is_taken_from_the_text(tag):
    def text(teaser, body):
        return entry_with(f"<description>{teaser}</description><{tag}>{body}</{tag}>").text

    assert text("Ada Quill objects.", PROSE) == f"Ada Quill objects.\n\n{PROSE.strip()}"
    assert text("Ada Quill objects.", "Photo: Bo") == "Photo: Bo\n\nAda Quill objects."
    for excerpt in (f"{PROSE[:45]} […]", f"{PROSE[:12]}...", "Tide", "Read more on our site"):
        assert text(excerpt, PROSE) == PROSE.strip()


def test_an_image_lends_its_entry_no_words():
    found = entry_with("<image><title>A crane</title><description>At dawn</description></image>")
    assert (found.title, found.text) == ("Tide", "")


def test_markup_that_was_escaped_twice_is_read_but_code_is_kept():
    twice = "<description>&amp;lt;p&amp;gt;Ada&amp;amp;#8217;s&amp;lt;/p&amp;gt;</description>"
    assert entry_with(twice).text == "Ada’s"
    code = "<description><![CDATA[<code>&lt;p&gt; &amp;amp;</code>]]></description>"
    assert entry_with(code).text == "<p> &amp;"


@pytest.mark.parametrize(
    ("language", "date", "instant"),
    [
        ("hr", "04 lis 2025 08:10:00 +0000", "2025-10-04T08:10"),
        ("pl", "04 lis 2025 08:10:00 +0000", "2025-11-04T08:10"),
        ("en", "Tue, 03/04/2025 - 08:10", "2025-03-04T08:10"),
        ("en", "Thu, 03/04/2025 - 08:10", "2025-04-03T08:10"),
        ("en", "1 May 2025 8:10 AM ET", "2025-05-01T12:10"),
    ],
)
def test_language_weekday_and_season_settle_a_date(language, date, instant):
    found = entry_with(f"<pubDate>{date}</pubDate>", f"<language>{language}</language>")
    assert found.time == datetime.fromisoformat(f"{instant}Z")


def test_a_feed_that_is_english_only_by_default_gets_its_true_language():
    polish = "Rada miasta zdecydowała wczoraj, że nabrzeże zostanie zamknięte na czas remontu."
    for text, language in ((polish, "pl"), (PROSE, "en"), ("Déjà vu", "en")):
        found = entry_with(f"<description>{text}</description>", "<language>en-US</language>")
        assert found.lang == language


def test_the_host_of_a_source_feed_is_not_the_publisher():
    entry = f'<link>{LINK}</link><source url="https://feeds.relay.test/g">The Gazette</source>'
    for home in ("https://gazette.test", "https://planet.test"):
        found = channel("The Gazette", home, entry)[0].document
        assert (found.source, found.publication) == ("gazette.test", "The Gazette")


@pytest.mark.parametrize("link", [LINK, "https://lemmy.test/post/1"])
def test_a_post_on_lemmy_is_not_its_article(link):
    thread = "https://lemmy.test/post/1"
    text = f'submitted by <a>sam</a> to <a>sea</a><br>7 points | <a href="{thread}">2 comments</a>'
    text += f'<br><a href="{LINK}">{LINK}</a><p>At last.</p>'
    entry = f"<title>Tide</title><link>{link}</link><comments>{thread}</comments>"
    entry += f"<description><![CDATA[{text}]]></description>"
    article, post = (each.document for each in channel("sea", "https://lemmy.test/c/sea", entry))
    assert (article.url, article.author, article.undated) == (LINK, "", True)
    assert (post.url, post.text, post.author, post.likes) == (thread, "At last.", "sam", 7)


@pytest.mark.parametrize(
    ("byline", "author"),
    [
        ("Ana Ruiz y José Ortega y Gasset", "Ana Ruiz; José Ortega y Gasset"),
        ("Анна Орлова и Пётр Ким", "Анна Орлова; Пётр Ким"),
        ("??? ?????", ""),
    ],
)
def test_bylines_in_other_languages(byline, author):
    assert entry_with(f"<author>{byline}</author>").author == author


@pytest.mark.parametrize("mark", ["?rss=1", "?source=rss----1f", "?mod=rss_news", "#tk.rss_all"])
def test_a_feeds_mark_on_its_links_is_not_cited(mark):
    assert clean_url(LINK + mark) == LINK


def test_a_long_page_about_something_else_is_not_the_article():
    vendors = Document("p", SEEN, "Vendor stores identifiers on devices. " * 100, "Privacy")
    with pytest.raises(InputError, match="something else"):
        with_page(Document("e", SEEN, PROSE, "Tide"), vendors)


@pytest.mark.parametrize("title", ["Wow", "Nobody here believes such insane stuff happens daily"])
def test_a_submitted_article_is_cited_by_its_own_headline(title):
    link = Document(LINK, SEEN, "", title, LINK, undated=True)
    article = Document(LINK, SEEN, PROSE * 40, "Dredging agreed", LINK, undated=True)
    assert with_page(link, article).title == "Dredging agreed"
