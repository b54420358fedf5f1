"""An item's headline and summary, and the articles that only its story lists."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from citeworthy.formats.exports.citations import cite
from citeworthy.model.records import Document, Target, is_post
from citeworthy.text.passages import own_sentences
from citeworthy.text.urls import canonical_url

_REPLY_OR_LIST = re.compile(r"^(?:(?:re|fwd?|aw): *|\[[\w.]+-(?:dev|devel|users|list)\] *)+", re.I)
_LONG_ENOUGH = 420
_READ = 20_000
_MOST_LISTED = 10
_NO_TIME = datetime(1970, 1, 1, tzinfo=UTC)


def headline_of(lead: Document, story: Target | None) -> str:
    """The lead's title. A post that has none goes by its story, or by its first words."""
    if story and is_post(lead) and (story.articles or not lead.title):
        return story.name
    title = cite(lead).title
    return _REPLY_OR_LIST.sub("", title) or title


def summary_of(document: Document, *, short: bool = False) -> str:
    """One or two of its whole sentences, with "[…]" for what is left out between them."""
    # Imported late: NumPy takes a while to load.
    from citeworthy.ranking.pages.comparison import key_sentences

    own = [each.text for each in own_sentences(document.text[:_READ])]
    if not document.title and len(whole := " ".join(own)) <= _LONG_ENOUGH:
        return whole
    chosen = [each for each in key_sentences(document) if each in own]
    if len(chosen) == 2 and (short or len(" ".join(chosen)) > _LONG_ENOUGH):
        return next(iter(set(key_sentences(document, limit=1)) & set(chosen)), chosen[0])
    is_apart = len(chosen) == 2 and own.index(chosen[1]) != own.index(chosen[0]) + 1
    return (" […] " if is_apart else " ").join(chosen)


def listed_articles(story: Target | None, shown: Iterable[Document]) -> list[Document]:
    """A given story's own articles, other than those shown. Each has its address for an id."""
    if story is None or story.formed:
        return []
    known = {canonical_url(each.url) for each in shown if each.url}
    listed = [
        Document(each.url, _NO_TIME, "", each.title, each.url, each.author, undated=True)
        for each in story.articles
        if each.url and canonical_url(each.url) not in known
    ]
    return listed[:_MOST_LISTED]
