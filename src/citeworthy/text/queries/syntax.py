"""The syntax tree of a query."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

from msgspec import Struct

TextField: TypeAlias = Literal["", "title", "author"]
"""Where words are looked for. With "", in the title and the text."""


class Phrase(Struct, frozen=True, gc=False):
    """One folded word, or several in a row. One that ends with `*` is a prefix."""

    words: tuple[str, ...]
    field: TextField = ""


class Near(Struct, frozen=True, gc=False):
    """Two phrases in either order, with at most `distance` words between them."""

    left: Phrase
    right: Phrase
    distance: int


class Filter(Struct, frozen=True, gc=False):
    """A language code, or a site as a host and a path that ends with a slash."""

    field: Literal["site", "lang"]
    value: str


class Not(Struct, frozen=True, gc=False):
    """Holds where its clause does not."""

    clause: "Query"


class And(Struct, frozen=True, gc=False):
    """Holds where all its clauses do."""

    clauses: tuple["Query", ...]


class Or(Struct, frozen=True, gc=False):
    """Holds where any of its clauses does."""

    clauses: tuple["Query", ...]


Query: TypeAlias = Phrase | Near | Filter | Not | And | Or


def matches_empty(query: Query) -> bool:
    """Whether a query holds for a document that has none of its words, as `NOT fruit` does."""
    if isinstance(query, Not):
        return not matches_empty(query.clause)
    if isinstance(query, And):
        return all(map(matches_empty, query.clauses))
    return isinstance(query, Or) and any(map(matches_empty, query.clauses))


def wanted_terms(query: Query, *, negated: bool = False) -> Iterator[Phrase | Near]:
    """What a query looks for, without what it excludes."""
    if isinstance(query, Not):
        yield from wanted_terms(query.clause, negated=not negated)
    elif isinstance(query, And | Or):
        for clause in query.clauses:
            yield from wanted_terms(clause, negated=negated)
    elif isinstance(query, Phrase | Near) and not negated:
        yield query
