"""The names to look for: those that the editor gave, and weak ones guessed from them."""

from collections.abc import Iterator
from typing import Literal

import regex
from msgspec import Struct

from citeworthy.records import Target
from citeworthy.text.folding import fold

# Longer words in capitals, like UNESCO or a name typed with caps lock on, are no common words.
_ACRONYM = regex.compile(r"(?:\p{Lu}[.\-]?){1,5}|(?:\p{Lu}\. ){1,4}\p{Lu}\.")
_SURNAME = regex.compile(r"\p{L}[\p{L}\p{M}'’-]{2,}")
_AFTER_NAME = regex.compile(r"(?i)[,(:].*|\s(?:jr|sr|ii|iii|iv)\.?\s*$", regex.DOTALL)
# A name that holds one of these is no person's, and its last word is too common to follow.
_IMPERSONAL = frozenset(
    regex.findall(
        r"\S+",
        """
        and for of on the with
        ab ag co corp corporation gmbh inc llc llp ltd nv plc sa spa
        academy act administration agency agreement airlines airport airways alliance army
        assembly association authority bank board bureau capital center centre city club college
        commission committee community company conference congress council county court cup
        department east energy exchange federation festival force foundation fund games government
        group holding holdings hospital industries institute international island islands league
        limited ministry motor motors museum national nations network new news north office
        organisation organization parliament partners party press program programme project
        railway republic research resources river school senate service services society south
        state states station street system systems team technologies technology times trust union
        united university war west world
        """,
    )
)


class Name(Struct, frozen=True, gc=False):
    """One string to find. `case` says which capitals the text must show."""

    target: str
    text: str
    case: Literal["any", "upper", "initial"] = "any"
    weak: bool = False


def is_acronym(name: str) -> bool:
    """Whether only its capitals tell this name from a word, as with US or WHO."""
    return _ACRONYM.fullmatch(name.lstrip(".")) is not None


def given_names(target: Target) -> Iterator[Name]:
    """The target's name and aliases."""
    for text in dict.fromkeys(name.strip() for name in target.names):
        yield Name(target.id, text, "upper" if is_acronym(text) else "any")


def guessed_names(target: Target) -> Iterator[Name]:
    """What writers shorten an entity's names to: a surname, or "Opec" for OPEC."""
    if target.kind != "entity":
        return
    guesses = [_surname(name) for name in target.names]
    guesses += [name for name in target.names if is_acronym(name) and len(fold(name)) > 3]
    for text in dict.fromkeys(filter(None, guesses)):
        yield Name(target.id, text, "initial", weak=True)


def _surname(name: str) -> str | None:
    words = _AFTER_NAME.sub("", name).split()
    if not 2 <= len(words) <= 5 or not _IMPERSONAL.isdisjoint(map(fold, words)):
        return None
    last: str = words[-1]
    looks_proper = name.isupper() or not (last.islower() or last.isupper())
    return last if looks_proper and _SURNAME.fullmatch(last) else None
