"""A publication's name, and headlines without it."""

import re
from collections.abc import Iterable

import regex

from citeworthy.text.folding import fold
from citeworthy.text.newspapers import newspaper_at

_SEPARATOR = re.compile(r"\s+(?:[-–—·•»>~/]|::?)\s+|\s*(?:[|｜ㅣ]|--)\s*")
_HOST = re.compile(r"(?:[\w-]+\.)+[a-z]{2,}", re.IGNORECASE)
_ABOUT_THE_FEED = re.compile(
    r"^(?:rss|atom)(?: feed)?(?: for| of| von| de)? "
    r"| \(?(?:(?:rss|atom)(?: ?feed)?|feed|headlines|top stories|all (?:posts|stories|content)"
    r"|(?:latest|recent) \w+|neueste \w+)\)?$",
    re.IGNORECASE,
)
# Joiners spell words in Persian and Indic scripts, and emoji; after a Latin letter they are noise.
_INVISIBLE = regex.compile(
    r"[\xad\u200b\u200e\u200f\u2060\ufeff]|(?<=^|[\p{Latin}\s])[\u200c\u200d]+"
)
_PLATFORMS = {
    **{"bluesky": "Bluesky", "bsky.app": "Bluesky", "mastodon": "Mastodon", "x": "X", "x.com": "X"},
    **{"youtube.com": "YouTube", "github.com": "GitHub", "reddit.com": "Reddit"},
    **{"news.ycombinator.com": "Hacker News", "lobste.rs": "Lobsters"},
    "news.google.com": "Google News",
}
_LONGEST_NAME = 60
_MOST_WORDS = 4


def visible(text: str) -> str:
    """The text without soft hyphens, zero-width spaces and marks of direction."""
    return _INVISIBLE.sub("", text)


def is_host(name: str) -> bool:
    """Whether a name is only an address, such as "example.org"."""
    return _HOST.fullmatch(name) is not None


def platform_name(source: str) -> str:
    """The name of a site on which anyone may publish, or ""."""
    return _PLATFORMS.get(source, "")


def names_site(name: str, host: str, publication: str = "") -> bool:
    """Whether this is the publication's name, a form of it, or what its host is named after."""
    key = _key(name)
    if not key or len(name) > _LONGEST_NAME:
        return False
    if known := _key(publication):
        is_short = len(name.split()) <= len(publication.split()) + 1
        if key == known or (is_short and len(known) > 2 and key.startswith(known)):
            return True
    initials = fold("".join(word[0] for word in regex.findall(r"\w+", name.removeprefix("The "))))
    labels = {_key(label) for label in [host, *host.split(".")[:-1]]} - {"co", "com", "org", "news"}
    return key in labels or (len(initials) > 2 and initials in labels)


def title_parts(title: str) -> list[str]:
    """The pieces of "Headline | Section | Site"."""
    return _SEPARATOR.split(title.strip())


def without_site(title: str, host: str, publication: str = "") -> str:
    """A headline without the site's name before or after it, or a section between bars."""
    marks = list(_SEPARATOR.finditer(title))
    suffix = title[marks[-1].end() :] if marks else ""
    if names_site(suffix, host, publication) or (is_host(suffix) and newspaper_at(suffix)):
        last = marks.pop()
        is_barred = marks and "|" in last[0] and marks[-1][0] == last[0]
        if is_barred and 2 * (last.start() - marks[-1].end()) < marks[-1].start():
            last = marks[-1]
        return title[: last.start()] or title
    if marks and "|" in marks[0][0] and names_site(title[: marks[0].start()], host, publication):
        return title[marks[0].end() :] or title
    return title


def best_name(names: Iterable[str], host: str) -> str:
    """The first of a site's names for itself that is neither its address nor a code."""
    given = [name for name in names if 0 < len(name) <= _LONGEST_NAME and "://" not in name]
    proper = [name for name in given if not _is_makeshift(name)]
    first = proper[0] if proper else min(given, key=len, default="")
    # "the Guardian" in one place is "The Guardian" in another.
    spellings = [name for name in given if name == first[:1].upper() + first[1:]]
    return platform_name(host) or next(iter(spellings), first).removeprefix("www.")


def sole_name(names: Iterable[str], host: str) -> str:
    """The one name that a host's pages give, if the host is named after it; else "".

    A blog platform or an aggregator serves other publications' pages.
    """
    proper = sorted({name for name in names if name.strip() and not _is_makeshift(name)})
    if len(set(map(_key, proper))) != 1:
        return ""
    words = set(map(fold, regex.findall(r"\w{4,}", proper[0]))) - {"news", "blog"}
    is_namesake = names_site(proper[0], host) or not words.isdisjoint(re.split("[.-]", host)[:-1])
    return proper[0] if is_namesake else ""


def name_in_feed_title(title: str, host: str) -> str:
    """ "World news | The Gazette" and "The Gazette: RSS feed" are both from "The Gazette"."""
    parts = [_ABOUT_THE_FEED.sub("", p) for p in title_parts(title[:300].replace(": ", " : "))]
    named = [part for part in parts if names_site(part, host)]
    words = parts[0].split()
    if not named and len(words) > _MOST_WORDS:
        runs = (words[i : i + n] for n in range(_MOST_WORDS, 0, -1) for i in range(len(words)))
        named = [run for run in map(" ".join, runs) if names_site(run, host)]
    return best_name(named[:1] or parts[:1], host)


def _is_makeshift(name: str) -> bool:
    return is_host(name.split()[-1]) or re.fullmatch(r"[A-Z]{4,}\d", name) is not None


def _key(name: str) -> str:
    return regex.sub(r"^the(?=...)|[^\p{L}\p{M}\p{N}]", "", fold(name))
