"""The plain facts about a document that stories go by."""

from typing import TYPE_CHECKING

from citeworthy.model.records import Document, Target, is_post
from citeworthy.text.urls import canonical_url, site_of

if TYPE_CHECKING:
    from citeworthy.candidates.pairs import Arrival


def is_article(document: Document) -> bool:
    """Whether a document is an article that can still join a story."""
    return not is_post(document) and not document.deleted


def publisher_of(document: Document) -> str:
    """Who ran an article. Its site comes first, since one feed may gather many."""
    site = document.url and site_of(document.url)
    # Google News hides each address behind its own, and ends the headline with the publisher.
    if site == "news.google.com" and " - " in document.title:
        return document.title.rpartition(" - ")[2].strip()
    return site or document.source or document.author


def date_of(arrival: "Arrival") -> float:
    """The date that a document claims, unless that is after its arrival."""
    return min(arrival.document.time.timestamp(), arrival.time)


def address_of(article: Document) -> str:
    """An article's canonical address, if it has one of its own."""
    address = canonical_url(article.url)
    # Some feeds give their home page as the address of every item.
    return "" if address == f"https://{site_of(address)}" else address


def addresses_of(story: Target) -> list[str]:
    """The canonical addresses of a story's page and of the articles that it lists."""
    return [canonical_url(url) for url in (story.url, *(a.url for a in story.articles)) if url]
