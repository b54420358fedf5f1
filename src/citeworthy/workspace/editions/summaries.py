"""An item's headline, summary and warning, and the articles that only its story lists."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from citeworthy.formats.exports.citations import cite
from citeworthy.model.records import Document, Target, is_post
from citeworthy.store import Store
from citeworthy.text.publications import without_site
from citeworthy.text.urls import canonical_url, site_of

_REPLY_OR_LIST = re.compile(r"^(?:(?:re|fwd?|aw): *|\[[\w.]+-(?:dev|devel|users|list)\] *)+", re.I)
_MOST_LISTED = 10
_NO_TIME = datetime(1970, 1, 1, tzinfo=UTC)


def headline_of(lead: Document, story: Target | None) -> str:
    """The lead's title. A post that has none goes by its story, or by its first words."""
    # A formed story whose articles were all taken back has no headline left.
    if story and is_post(lead) and (story.articles or not (lead.title or story.formed)):
        return without_site(story.name, site_of(story.url))
    title = cite(lead).title
    return _REPLY_OR_LIST.sub("", title) or title


def summary_of(document: Document, *, short: bool = False) -> str:
    """One or two of its whole sentences, or with `short` one."""
    # Imported late: NumPy takes a while to load.
    from citeworthy.ranking.summary import summarise

    return summarise(document, 1 if short else 2)


def warning_of(store: Store, lead: Document) -> str:
    """Why a lead is not to be cited, if its source is barred."""
    verdict = store.verdicts.of(lead.url) if lead.url else None
    return f"Not to be cited: {verdict}." if verdict and verdict.is_barred else ""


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
