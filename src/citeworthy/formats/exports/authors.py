"""The people, organisations and news agency that a byline credits."""

import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

from citeworthy.text.bylines import agency_named, is_person, is_staff, split_byline
from citeworthy.text.publications import names_site

if TYPE_CHECKING:
    from nameparser import Parser

MOST_AUTHORS = 100

_DATELINE = re.compile(r".{0,80}?\(([\w /-]{2,25})\)\.? ?[-–—]")
# The languages whose names have the family name first, or two of them.
_LOCALES = {"es": "es", "vi": "vi", "pt": "pt"}


class Author(Struct, frozen=True):
    """A person. An organisation, a handle or a name in one piece has only `last`."""

    last: str
    first: str = ""
    suffix: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, (self.first, self.last, self.suffix)))

    @property
    def typed(self) -> str:
        """The form that `typed_authors` reads."""
        if self.first:
            return ", ".join(filter(None, (self.last, self.first, self.suffix)))
        return f'"{self.last}"' if " " in self.last or "," in self.last else self.last


def credited(
    byline: str, text: str, host: str, publication: str, language: str
) -> tuple[tuple[Author, ...], str]:
    """The authors and the agency. Neither is the publication itself, or its unnamed staff."""
    if host == "youtube.com" and byline:
        return (Author(byline),), ""  # A channel's name is seldom a person's.
    names = split_byline(byline)[:MOST_AUTHORS]
    dateline = found[1] if (found := _DATELINE.match(text)) else ""
    agencies = dict.fromkeys(filter(None, map(agency_named, [*names, dateline])))
    own = {agency_named(publication), agency_named(host)}
    authors = (
        author_named(name, language)
        for name in names
        if not (agency_named(name) or is_staff(name) or _is_the_site(name, host, publication))
    )
    return tuple(dict.fromkeys(authors)), ", ".join(each for each in agencies if each not in own)


def author_named(name: str, language: str = "") -> Author:
    """One name, divided if it is a person's. Capitals throughout become ordinary case."""
    if not is_person(name):
        return Author(name)
    parsed = _parser(_LOCALES.get(language[:2], "")).parse(name)
    parsed = parsed.capitalized() if name.isupper() else parsed
    first = f"{parsed.given} {parsed.middle}".strip()
    if not (first and parsed.family):
        return Author(name)
    # French bylines write only the family name in capitals.
    last = parsed.family.title() if parsed.family.isupper() else parsed.family
    return Author(last, first, parsed.suffix)


def typed_authors(text: str) -> tuple[Author, ...]:
    """The editor's own list: `Quill, Ada; Bo Lee; "Harbour Board"`."""
    return tuple(_typed(name) for name in _stripped(text.split(";")))


def _typed(name: str) -> Author:
    if name[0] in '"“' and name[-1] in '"”' and len(name) > 2:
        return Author(name[1:-1])
    parts = _stripped(name.split(",", 2))
    return Author(*parts) if len(parts) > 1 else author_named(name)


def _stripped(parts: Iterable[str]) -> list[str]:
    return list(filter(None, map(str.strip, parts)))


def _is_the_site(name: str, host: str, publication: str) -> bool:
    if is_person(name):
        return name.lower() == publication.lower()
    return names_site(name, host, publication) or names_site(name.split()[0], host)


@cache
def _parser(locale: str) -> "Parser":
    # Imported late: its word lists take a while to load.
    from nameparser import Parser, locales, parser_for

    return parser_for(locales.get(locale)) if locale else Parser()
