"""The rules for a target's query, and for a name that was meant as one."""

import re
from collections.abc import Iterable, Iterator

from citeworthy.model.errors import InputError, QueryError
from citeworthy.model.records import Kind, Target
from citeworthy.text.queries.syntax import matches_empty

_SIGN_OF_QUERY = re.compile(
    r"\S\s+(?:OR|NOT|(?i:NEAR/\d+))\s+\S|\w{3}\*(?![\w*])|\s-(?:[^\W\d]\w+(?![\w-])|[\"“(])"
    r"|(?<![^\s(-])(?:(?:in)?title|site|author|lang):\S|^[\"“][^\"“”]+[\"”](?:\s+[\"“].+[\"”])+$"
)
# Names have these too, as in Dwayne "The Rock" Johnson, but not in small letters.
_SIGN_IN_SMALL_LETTERS = re.compile(r"[\"”]\s+\w|\w\s+[\"“]|\s(?:\|\|?|&&)\s|(?<!\S)\+[^\W\d]")
_AND = re.compile(r"\S\s+(?:AND|NEAR)\s+\S")


def check_query(query: str, kind: Kind) -> None:
    """Raise InputError unless a target of this kind can have this query."""
    # Imported late: it needs NumPy, and most commands read no query.
    from citeworthy.text.queries.parser import parse_query

    if kind == "story":
        raise InputError("a story cannot have a query: watch it as a topic")
    if matches_empty(parse_query(query)) and kind == "topic":
        cause = "it would match nearly everything: add a word to look for, as in apple NOT fruit"
        raise QueryError(query, 0, cause)


def looks_like_query(name: str) -> bool:
    """Whether a name was meant as a query. "JOHNSON AND JOHNSON" and "E*TRADE" were not."""
    if name.islower() and _SIGN_IN_SMALL_LETTERS.search(name):
        return True
    is_shouted = all(character.isupper() for character in name if character.isalpha())
    return bool(_SIGN_OF_QUERY.search(name) or (_AND.search(name) and not is_shouted))


def refuse_queries(names: Iterable[str]) -> None:
    """Raise InputError for a name that was meant as a query."""
    if name := next(filter(looks_like_query, names), None):
        raise InputError(
            f"{name[:100]!r} looks like a query: give it as the target's query. "
            "If it is a name, write it in small letters and without signs such as *"
        )


def notes_on_names(targets: Iterable[Target]) -> Iterator[str]:
    """A warning if some of a file's targets have a query where their name should be."""
    plain = (each for each in targets if each.kind != "story" and not each.query)
    if names := [name for each in plain for name in each.names if looks_like_query(name)]:
        more = f" (and {len(names) - 1:,} more)" * (len(names) > 1)
        yield (
            f"{names[0]!r}{more} looks like a query, but is matched as a name: "
            "give it in the field 'query', with the kind 'topic'"
        )
