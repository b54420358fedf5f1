"""Entries that pass on another's article: in forums, news searches and link blogs."""

import re
from urllib.parse import urlsplit

from msgspec.structs import replace

from citeworthy.formats.readers.feed_dialects import Entry
from citeworthy.formats.readers.markup import html_blocks
from citeworthy.text.publications import platform_name, without_site
from citeworthy.text.urls import same_site, site_of

_HACKER_NEWS = re.compile(
    r"^(?:(?:Article|Link|Comments) URL: \S+|(?:Points|Votes): (?P<likes>\d{1,9})"
    r"|(?:# )?Comments(?:: (?P<replies>\d{1,9}))?)$",
    re.MULTILINE,
)
_REDDIT = re.compile(
    r"submitted by \S+(?: to \S+)?\s+\[link\]\s+\[(?:(?P<replies>\d{1,9}) )?comments?\]\Z"
)
_LEMMY = re.compile(
    r"submitted by \S+ to \S+\n(?:(?P<likes>\d{1,9})|-\d+) points \| (?P<replies>\d{1,9}) comments"
    r"(?:\n(?P<article>https?://\S+))?"
)


def attributed(entry: Entry, home: str) -> Entry:
    """The entry with its true publisher, or as the discussion or remark that it is."""
    if footer := _REDDIT.search(entry.text):
        anchors = (
            (b.text[a.start : a.end], a.url) for b in html_blocks(entry.html) for a in b.anchors
        )
        article = dict(anchors).get("[link]", "")
        return _discussion(entry, entry.link, article, entry.text[: footer.start()], [footer])
    if header := _LEMMY.match(entry.text):
        thread, article = entry.comments or entry.link, header["article"] or entry.link
        entry = replace(entry, author=header[0].split()[2])
        return _discussion(entry, thread, article, entry.text[header.end() :], [header])
    lines = list(_HACKER_NEWS.finditer(entry.text))
    rest = _HACKER_NEWS.sub("", entry.text)
    forum = site_of(entry.comments)
    is_apart = bool(forum) and forum != site_of(entry.link)
    is_bare = bool(forum and lines) and not rest.strip()
    if len(lines) > 1 or is_bare or (is_apart and platform_name(forum)):
        thread = entry.comments or next((url for url in entry.links if url != entry.link), "")
        return _discussion(entry, thread or entry.link, entry.link, rest, lines)
    # A `source` with a path is the address of a feed, which FeedBurner or anyone may host.
    if urlsplit(entry.origin).path.strip("/") and not same_site(entry.origin, entry.link):
        entry = replace(entry, origin=entry.link or entry.origin)
    if entry.origin and not same_site(entry.origin, home):
        title = without_site(entry.title, site_of(entry.origin), entry.origin_name)
        # Google News gives the headline and the outlet again, and other outlets' headlines.
        rest = entry.text.replace(title, "").replace(entry.origin_name, "").strip(" -\n")
        text = entry.text if rest and site_of(entry.link) != "news.google.com" else ""
        return replace(entry, title=title, text=text, links=entry.links * bool(text))
    entry = replace(entry, origin="", origin_name="")
    if home and not same_site(entry.link, home) and same_site(entry.permalink, home):
        links = tuple(dict.fromkeys([entry.link, *entry.links]))
        return replace(entry, link=entry.permalink, links=links, summary_only=False)
    return entry


def _discussion(
    entry: Entry, thread: str, article: str, text: str, footers: list[re.Match[str]]
) -> Entry:
    found = (pair for each in footers for pair in each.groupdict().items())
    counts = {name: int(value) for name, value in found if value and value.isdigit()}
    article = "" if article == thread else article
    own_links = [url for url in entry.links if text.strip() and not same_site(url, thread)]
    return replace(
        entry,
        link=thread,
        text=text.strip() or article,
        links=tuple(dict.fromkeys(filter(None, [article, *own_links]))),
        summary_only=False,
        is_discussion=True,
        article=article,
        likes=counts.get("likes"),
        replies=counts.get("replies"),
    )
