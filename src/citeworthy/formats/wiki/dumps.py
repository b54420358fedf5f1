"""Profiles from a dump, in two passes however many entities there are.

A link may go through a redirect that comes later in the file, so the first pass lists the titles
and the second gathers links. Both write to a temporary database, which keeps memory bounded.
"""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from datetime import datetime

from citeworthy.formats.readers.validation import time_or_none
from citeworthy.formats.wiki.names import Sightings
from citeworthy.formats.wiki.profiles import MOST_RELATIONS, build_target
from citeworthy.formats.wiki.titles import normal_title, page_address, unqualified
from citeworthy.formats.wiki.wikitext import MOST_CHOICES, is_disambiguation, plain_name
from citeworthy.formats.wiki.xml_dump import Dump, Page
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import CiteworthyError, InputError, NotFoundError, OnProblem
from citeworthy.model.pages import PageVersion
from citeworthy.model.profiles import AmbiguousError, Built, Choice, Origin
from citeworthy.text.folding import fold

_MOST_HOPS = 10
_MOST_SIGHTINGS = 500
_TABLES = """
    CREATE TABLE titles (title PRIMARY KEY, name, leads_to, to_section, list) WITHOUT ROWID;
    CREATE TABLE articles (title PRIMARY KEY, wikitext, timestamp);
    CREATE TABLE links (entity, source, anchor, count, PRIMARY KEY (entity, source, anchor))
        WITHOUT ROWID;
"""


def read_profiles(
    dumps: Sequence[Dump],
    titles: Sequence[str],
    as_of: datetime | None,
    on_problem: OnProblem,
    advance: Callable[[int], None],
) -> Iterator[Built | CiteworthyError]:
    """For each title in turn its profile, or why there is none. `dumps` are parts of one wiki."""

    def pages(on_problem: OnProblem) -> Iterator[Page]:
        for dump in dumps:
            for page in dump.pages(as_of, on_problem):
                advance(1)
                yield page

    if len({dump.articles for dump in dumps}) > 1:
        raise InputError("these dumps are of different wikis: give the parts of one at a time")
    try:
        with closing(sqlite3.connect("")) as connection:
            index = _Index(connection, dumps[0], as_of)
            index.list_titles(pages(on_problem))
            found = [index.find(title) for title in titles]
            if wanted := {title for title in found if isinstance(title, str)}:
                index.gather(pages(lambda _: None), wanted)
            for title in found:
                yield index.profile(title) if isinstance(title, str) else title
    except sqlite3.Error as error:
        raise InputError(f"cannot index the dump in the temporary folder: {error}") from None


class _Index:
    def __init__(self, connection: sqlite3.Connection, dump: Dump, as_of: datetime | None) -> None:
        connection.executescript(_TABLES)
        self._execute = connection.execute
        self._dump = dump
        self._as_of = as_of

    def list_titles(self, pages: Iterable[Page]) -> None:
        for page in pages:
            is_list = page.leads_to is None and is_disambiguation(page.wikitext)
            name = fold(unqualified(page.title))
            self._execute(
                "REPLACE INTO titles VALUES (?, ?, ?, ?, ?)",
                (page.title, name, page.leads_to, page.to_section, page.wikitext * is_list),
            )
        self._execute("CREATE INDEX by_name ON titles (name)")
        self._execute("CREATE INDEX by_end ON titles (leads_to) WHERE leads_to IS NOT NULL")

    def find(self, title: str) -> str | CiteworthyError:
        """The article that a title means, in any letter case."""
        query = "SELECT title FROM titles WHERE name = ? ORDER BY title"
        alike = self._column(query, fold(unqualified(title)))
        same = [title] if title in alike else [each for each in alike if fold(each) == fold(title)]
        if len({self._followed(each) for each in same}) != 1:
            if not alike:
                when = f" as of {self._as_of:%Y-%m-%d}" if self._as_of else ""
                return NotFoundError(f"the dump has no article {title!r}{when}")
            choices = [Choice(each) for each in alike[:MOST_CHOICES]]
            return AmbiguousError(f"the dump has no article {title!r}", choices)
        end = self._followed(same[0])
        if end is None:
            return InputError(f"{title!r} is a redirect that goes round in a loop")
        match self._column("SELECT list FROM titles WHERE title = ?", end):
            case []:
                return NotFoundError(f"{title!r} redirects to {end!r}, which is not in the dump")
            case [wikitext] if wikitext:
                choices = self._dump.markup.choices(wikitext)
                return AmbiguousError(f"{title!r} has several meanings", choices)
        if self._column("SELECT 1 FROM titles WHERE title = ? AND to_section", same[0]):
            return AmbiguousError(f"{title!r} is only a section of another article", [Choice(end)])
        return end

    def gather(self, pages: Iterable[Page], wanted: set[str]) -> None:
        entities = {title: entity for entity in wanted for title in self._redirects(entity)}
        entities |= {entity: entity for entity in wanted}
        for page in pages:
            if page.title in wanted:
                row = (page.title, page.wikitext, page.timestamp)
                self._execute("REPLACE INTO articles VALUES (?, ?, ?)", row)
            if page.leads_to is not None:
                continue
            links = Counter(
                (entities[title], page.title, plain_name(anchor))
                for title, anchor in self._dump.markup.links(page.wikitext)
                if title in entities and entities[title] != page.title
            )
            # A list of meanings is no relation, and its anchors are other things' names too.
            if links and not is_disambiguation(page.wikitext):
                for link, count in links.items():
                    self._execute("REPLACE INTO links VALUES (?, ?, ?, ?)", (*link, count))

    def profile(self, title: str) -> Built:
        query = "SELECT wikitext, timestamp FROM articles WHERE title = ?"
        [(wikitext, timestamp)] = self._execute(query, (title,))
        article = self._dump.markup.article(wikitext)
        anchors = self._execute(
            "SELECT anchor, count(*) FROM links WHERE entity = ? AND anchor != ''"
            " GROUP BY anchor ORDER BY 2 DESC, 1 LIMIT ?",
            (title, _MOST_SIGHTINGS),
        )
        seen = Sightings(title, article.bold, self._redirects(title)[:_MOST_SIGHTINGS])
        seen.anchors.update(dict(anchors))
        for other in map(normal_title, [*seen.bold, *seen.anchors]):
            is_page = self._column("SELECT 1 FROM titles WHERE title = ?", other)
            if is_page and self._followed(other) != title:
                seen.taken.add(other)
        outgoing = [self._followed(link) or link for link in dict.fromkeys(article.links)]
        links_back = "SELECT 1 FROM links WHERE entity = ? AND source = ?"
        mutual = {other for other in outgoing if self._column(links_back, title, other)}
        incoming = self._column(
            "SELECT source FROM links WHERE entity = ?"
            " GROUP BY source ORDER BY sum(count) DESC, source LIMIT ?",
            title,
            len(mutual) + 2 * MOST_RELATIONS,
        )
        url = page_address(self._dump.articles, title) if self._dump.articles else ""
        target = build_target(
            article, seen, url=url, outgoing=outgoing, incoming=incoming, mutual=mutual
        )
        time = time_or_none(timestamp) or self._as_of or wall_clock.utc()
        origin = Origin(title, self._dump.language, self._as_of)
        return Built(target, origin, PageVersion(time, "wikitext", wikitext), is_from_dump=True)

    def _followed(self, title: str) -> str | None:
        """Where a title's redirects end, or None if they do not."""
        for _ in range(_MOST_HOPS):
            step = self._column("SELECT leads_to FROM titles WHERE title = ?", title)
            if not any(step):
                return title
            [title] = step
        return None

    def _redirects(self, title: str) -> list[str]:
        """The titles that lead to the whole of an article, through any number of redirects."""
        return self._column(
            "WITH RECURSIVE leading (title) AS (VALUES (?1) UNION SELECT titles.title"
            " FROM titles JOIN leading ON leads_to = leading.title WHERE NOT to_section)"
            " SELECT title FROM leading WHERE title != ?1 ORDER BY length(title), title",
            title,
        )

    def _column(self, query: str, *values: object) -> list[str]:
        return [value for (value,) in self._execute(query, values)]
