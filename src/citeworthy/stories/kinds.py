"""Telling articles from posts, and one publisher from another."""

import re

from citeworthy.records import Document

_LONGEST_POST = 600
_HOST = re.compile(r"https?://(?:(?:www|m|amp)\.)?([^/?#:]+)", re.IGNORECASE)


def is_article(document: Document) -> bool:
    """Whether a document stands alone, with a headline or at some length."""
    is_social = document.account or document.reply_to or document.quote_of or document.repost_of
    if is_social or document.story or document.thread or document.deleted:
        return False
    return bool(document.title) or len(document.text) > _LONGEST_POST


def site_of(url: str) -> str:
    """The host in an address, or "" for none."""
    found = _HOST.match(url)
    return found[1].lower() if found else ""


def publisher_of(document: Document) -> str:
    """Who ran an article. Its site comes first, since one feed may gather many."""
    return site_of(document.url) or document.source or document.author
