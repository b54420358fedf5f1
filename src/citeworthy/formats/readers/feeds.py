"""RSS, Atom, RDF and JSON Feed, as documents with lasting ids."""

import re
from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from urllib.parse import urldefrag

from msgspec import Struct

from citeworthy.formats.readers.aggregators import attributed
from citeworthy.formats.readers.feed_dialects import Channel, Entry, read_channel
from citeworthy.formats.readers.validation import digest, language, reads, validate
from citeworthy.formats.streams import LARGEST_WHOLE
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError
from citeworthy.model.records import Account, Document
from citeworthy.text.languages import checked_language
from citeworthy.text.publications import name_in_feed_title, platform_name, without_site
from citeworthy.text.urls import canonical_url, clean_url, same_site, site_of, without_login

LARGEST_FEED = LARGEST_WHOLE

_LONGEST_ID = 1_000
_RELEASES = re.compile(
    r"(?:Release notes from|Tags from|PyPI recent updates for) (.+)"
    r"|(?:Releases|Tags) for \S+/(\S+)"
    r"|(?:.*/)?(.+?):? (?:[Rr]eleases|tags|[Cc]hangelog|[Rr]elease [Nn]otes)"
)
_VERSION = re.compile(r"^(?:(?:version|release) )?(?:v\d|\d+\.\d)", re.IGNORECASE)
_NO_ARTICLE = re.compile(r"\.(jpe?g|png|gifv?|webp|mp4|webm)\b|//(\w+\.)?(redd\.it|imgur\.com)/")


class Item(Struct, frozen=True):
    """An entry of a feed. With `summary_only`, the whole article is at the document's address.

    One that `needs_page` has no headline of its own, and is worth keeping only with that article.
    """

    document: Document
    summary_only: bool
    needs_page: bool = False


class Feed(Struct, frozen=True):
    """`items` run oldest first, and `ttl` is in seconds. Keep `identities` for the next poll."""

    title: str
    ttl: float | None
    items: tuple[Item, ...]
    warnings: tuple[str, ...]
    identities: dict[str, str]
    damage: str = ""
    """Where the feed breaks off, if it does."""
    older: str = ""
    """The address of the next older page, if the feed has pages."""
    generator: str = ""


def parse_feed(
    data: bytes,
    headers: Mapping[str, str] | None = None,
    address: str = "",
    *,
    seen: datetime | None = None,
    known: Mapping[str, str] | None = None,
) -> Feed:
    """Raises InputError if this is no feed. An entry without a date is `undated`, as of `seen`.

    With the last poll's identities as `known`, an entry keeps its id even if its link changes.
    """
    check_size(data)
    seen = seen or wall_clock.utc()
    given = {name.lower(): value for name, value in (headers or {}).items()}
    # Relative links would carry a private feed's password into every export.
    address = without_login(address)
    channel = read_channel(data, given.get("content-type", ""), address)
    given_entries = (attributed(entry, channel.home) for entry in channel.entries)
    entries = list({(e.link, e.guid, e.title, e.text): e for e in given_entries}.values())
    ids, identities = _identify(entries, channel, known or {})
    items: list[Item] = []
    notes = dict.fromkeys(entry.date_note for entry in entries if entry.date_note)
    warnings, taken = [*channel.warnings, *list(notes)[:3]], set(ids)
    # Feeds list the newest first, which settles the order of entries with one date or none.
    for id, entry in zip(reversed(ids), reversed(entries), strict=True):
        try:
            document = _document(id, entry, channel, site_of(address), seen)
        except InputError as error:
            warnings.append(str(error))
        else:
            if (article := _article(entry, document)) and article.document.id not in taken:
                taken.add(article.document.id)
                items.append(article)
            has_own_page = _link_key(entry, channel) in identities
            items.append(Item(document, entry.summary_only and has_own_page))
    items.sort(key=lambda item: min(item.document.time, seen))
    return Feed(
        title=channel.title,
        ttl=channel.ttl,
        items=tuple(items),
        warnings=tuple(warnings),
        identities=identities,
        damage=channel.damage,
        older=channel.older,
        generator=channel.generator,
    )


def check_size(data: bytes) -> None:
    """Raises InputError for a feed, or a list of feeds, that is past the limit."""
    if len(data) > LARGEST_FEED:
        raise InputError(f"the feed is over the limit of {LARGEST_FEED:,} bytes")


@reads("an entry")
def _document(id: str, entry: Entry, channel: Channel, host: str, seen: datetime) -> Document:
    time = entry.published or entry.updated
    # A summary marked as a later version would take the place of its whole article.
    is_edited = entry.updated and time and entry.updated > time and not entry.summary_only
    # Without a home page, as in Google Alerts, a feed's title does not name a publication.
    is_own = same_site(entry.link or channel.home, channel.home)
    site = site_of(entry.origin or entry.link) or site_of(channel.home) or host or channel.title
    publication = entry.origin_name or (name_in_feed_title(channel.title, site) if is_own else "")
    return validate(
        Document(
            id=id,
            time=time or seen,
            undated=time is None,
            edited=entry.updated if is_edited else None,
            title=_with_project(without_site(entry.title, site, publication), channel.title),
            text=entry.text,
            url=entry.link,
            author=entry.author,
            source=site,
            publication=publication,
            lang=checked_language(language(entry.language), entry.title, entry.text),
            links=entry.links,
            account=Account(handle=entry.author.lstrip("/")) if entry.is_discussion else None,
            likes=entry.likes,
            replies=entry.replies,
        )
    )


def _with_project(title: str, feed_title: str) -> str:
    """A release feed names its project once, and calls each entry only "v3.9.0"."""
    found = _RELEASES.fullmatch(feed_title[:200])
    if not found or (project := found[1] or found[2] or found[3]).lower() in title.lower():
        return title
    if _VERSION.search(title):
        return f"{project} {title}"
    # "Press releases" are no project's.
    return title if found[3] else f"{project}: {title}"


def _article(entry: Entry, post: Document) -> Item | None:
    """The article that a post is about. Its submitter and that date are not its own."""
    url, id = entry.article, canonical_url(entry.article)
    is_other_post = site_of(url) == post.source and platform_name(post.source)
    if not url or len(id) > _LONGEST_ID or is_other_post or _NO_ARTICLE.search(url):
        return None
    article = Document(id, post.time, "", entry.title, url, source=site_of(url), undated=True)
    # Hacker News asks for the article's own headline, while Reddit's users write theirs.
    return Item(article, summary_only=True, needs_page=not entry.comments)


def _identify(
    entries: list[Entry], channel: Channel, known: Mapping[str, str]
) -> tuple[list[str], dict[str, str]]:
    """An entry goes by the first of its keys that no other entry has."""
    keys = [_keys(entry, channel) for entry in entries]
    uses = Counter(key for each in keys for key in each)
    own = [[key for key in each if uses[key] == 1] for each in keys]
    ids: dict[int, str] = {}
    taken: set[str] = set()
    # Entries that are wholly unchanged claim their ids first, so that no newcomer takes one.
    unchanged = [[known.get(each[-1], "")] for each in own]
    changed = [[known.get(key, "") for key in each] for each in own]
    for choices in (unchanged, changed, own):
        for index, candidates in enumerate(choices):
            free = [id for id in candidates if id and id not in taken]
            if index not in ids and free:
                ids[index] = free[0]
                taken.add(free[0])
    ordered = [ids[index] for index in range(len(entries))]
    return ordered, {key: id for id, each in zip(ordered, own, strict=True) for key in each}


def _keys(entry: Entry, channel: Channel) -> list[str]:
    """The link comes before the GUID, which some sites change with the headline."""
    site = site_of(channel.home) or site_of(entry.link) or channel.title[:100]
    is_global = entry.guid.startswith(("http://", "https://", "tag:", "urn:"))
    guid = f"{site}#{entry.guid}" if entry.guid and not is_global else entry.guid
    dated = entry.title and entry.published
    keys = (
        _link_key(entry, channel),
        guid,
        f"{site}#{digest(entry.link, entry.title, str(entry.published))}" if dated else "",
        f"{site}#{digest(entry.link, entry.guid, entry.title, entry.text)}",
    )
    return list(dict.fromkeys(key for key in keys if 0 < len(key) <= _LONGEST_ID))


def _link_key(entry: Entry, channel: Channel) -> str:
    page, fragment = canonical_url(entry.link), urldefrag(clean_url(entry.link)).fragment
    host, site = site_of(entry.link), site_of(channel.home)
    if not fragment and page in ("", canonical_url(channel.home), f"https://{host}"):
        return ""
    key = f"{page}#{fragment}" if fragment and "#" not in page else page
    if not site or same_site(entry.link, channel.home):
        return key
    # A link blog's remarks on an article are not that article.
    return f"{site}#{key}"
