"""Completing a feed's entry from its page, without losing anything that the feed said."""

from datetime import timedelta

from msgspec.structs import replace

from citeworthy.formats.readers.feed_dialects import LEADS_ON
from citeworthy.model.errors import InputError
from citeworthy.model.records import Document
from citeworthy.text.bylines import is_person, split_byline
from citeworthy.text.languages import language_of
from citeworthy.text.sentences import sentences
from citeworthy.text.tokens import terms, tokens
from citeworthy.text.urls import site_of

_FEWEST_TERMS = 6
_SHARED_TERMS = 0.3
# Few consent walls, offers and footers are this long, so half as many shared terms will do.
_LONG_PAGE = 3_000


def with_page(entry: Document, page: Document) -> Document:
    """The entry with its page's text, byline and date. Raises InputError if that is no article."""
    if not _is_about(page, entry):
        raise InputError("the page shows something else than the article")
    on_page = set(tokens(page.text))
    own = [sentence for sentence in sentences(entry.text) if _says_more(sentence, on_page)]
    adds_nothing = on_page <= set(tokens(entry.text))
    has_byline = any(map(is_person, split_byline(entry.author)))
    whole = replace(
        entry,
        text=entry.text if adds_nothing else f"{' '.join(own)}\n\n{page.text}".strip(),
        links=tuple(dict.fromkeys([*entry.links, *page.links])),
        author=entry.author if has_byline else page.author or entry.author,
        publication=page.publication or entry.publication,
        lang=entry.lang or page.lang,
        # An aggregator's link has now led to the publisher's own.
        url=page.url if site_of(entry.url) != entry.source == page.source else entry.url,
    )
    if _is_submitted(entry):
        whole = replace(whole, title=page.title or entry.title)
    if page.undated:
        return whole
    if entry.undated:
        return replace(whole, time=page.time, undated=False, local_date=page.local_date)
    # Many feeds give their times in UTC, and only the page has the publisher's zone.
    is_same_time = abs(page.time - entry.time) < timedelta(hours=1)
    return replace(
        whole, local_date=entry.local_date or (page.local_date if is_same_time else None)
    )


def _is_submitted(entry: Document) -> bool:
    """Whether this is only a link from a forum, under whatever title its submitter chose."""
    return entry.undated and not (entry.text or entry.author or entry.publication)


def _says_more(sentence: str, on_page: set[str]) -> bool:
    if LEADS_ON.match(sentence) or not (said := tokens(sentence)):
        return False
    # A teaser may break off within its last word.
    return not (on_page >= set(said[:-1]) and any(word.startswith(said[-1]) for word in on_page))


def _is_about(page: Document, entry: Document) -> bool:
    """False for a page under another headline, with few of the entry's words."""
    is_long = len(page.text) >= _LONG_PAGE
    if _same_headline(page, entry) or (is_long and _is_submitted(entry)):
        return True
    language = language_of(page)
    said = set(terms(f"{entry.title} {entry.text}", language))
    shared = said.intersection(terms(page.text, language))
    needed = _SHARED_TERMS / 2 if is_long else _SHARED_TERMS
    return len(said) < _FEWEST_TERMS or len(shared) >= needed * len(said)


def _same_headline(page: Document, entry: Document) -> bool:
    headline = set(tokens(entry.title))
    return 2 * len(headline.intersection(tokens(page.title))) > len(headline)
