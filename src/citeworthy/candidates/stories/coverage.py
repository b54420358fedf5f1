"""A story's articles in the order in which they are shown."""

from collections.abc import Sequence

from msgspec.structs import replace

from citeworthy.candidates.stories.articles import publisher_of
from citeworthy.model.records import Document, Target
from citeworthy.model.stories import Coverage
from citeworthy.text.passages import opening
from citeworthy.text.urls import canonical_url, site_of

_HEADLINE_LENGTH = 200


def headline_of(document: Document) -> str:
    """An article's title, or else its opening words."""
    return opening(document.title.strip() or document.text.strip(), _HEADLINE_LENGTH)


def as_coverage(article: Document, copies: int) -> Coverage:
    """A kept article, which stands for so many copies."""
    title, source = headline_of(article), _source(article)
    return Coverage(title, article.url, source, article.author, article.time, article.id, copies)


def coverage_of(story: Target, kept: Sequence[tuple[Document, int]]) -> list[Coverage]:
    """The story's own list, featured article first, and then the others that joined it."""
    joined = [as_coverage(document, copies) for document, copies in kept]
    if story.formed:
        lead = [(article.title, article.url) for article in story.articles[:1]]
        return sorted(joined, key=lambda each: (each.title, each.url) not in lead)
    by_address = {canonical_url(each.url): each for each in joined if each.url}
    listed = []
    for article in story.articles:
        given = Coverage(article.title, article.url, site_of(article.url), article.author)
        if same := by_address.get(canonical_url(article.url)):
            given = replace(
                same, title=given.title or same.title, author=given.author or same.author
            )
        listed.append(given)
    shown = {each.document for each in listed}
    return listed + [each for each in joined if each.document not in shown]


def _source(article: Document) -> str:
    is_named = article.source not in ("", site_of(article.url))
    return article.source if is_named else publisher_of(article)
