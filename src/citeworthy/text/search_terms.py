"""What an editor types in a search box."""

import re
from typing import NamedTuple

from citeworthy.model.errors import InputError
from citeworthy.text.folding import has_unspaced

LONGEST_QUERY = 500

_TERM = re.compile(r'(-?)(?:["“”]([^"“”]*)["“”]?|([^\s"“”]+))')


class Term(NamedTuple):
    """A word or phrase, with no quotation mark in it."""

    text: str
    excluded: bool
    is_prefix: bool

    @property
    def unspaced(self) -> bool:
        """Whether it is in a script that leaves no spaces between words."""
        return has_unspaced(self.text)


def search_terms(query: str) -> list[Term]:
    """The words, "phrases", prefixes* and -exclusions of a query. Anything else is just text."""
    if len(query) > LONGEST_QUERY:
        raise InputError(f"a search may be {LONGEST_QUERY} characters long at most")
    printable = "".join(character if character.isprintable() else " " for character in query)
    return [
        Term((phrase or word).rstrip("*"), bool(minus), word.endswith("*"))
        for minus, phrase, word in _TERM.findall(printable)
        if any(map(str.isalnum, phrase or word))
    ]
