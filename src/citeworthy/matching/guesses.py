"""What writers make of a name: "Lovelace", "Harvard", "IAEA", "covenant", "Canadians"."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

import regex

from citeworthy.text.folding import fold

Case: TypeAlias = Literal["any", "upper", "initial", "tag"]
"""The capitals that a text must show: all, the first, or none if it is a hashtag or handle."""
Guess: TypeAlias = Literal["variant", "form", "core", "surname", "initials", "people"]
Guessed: TypeAlias = tuple[str, Case, Guess]

# Longer words in capitals, like UNESCO or a name typed with caps lock on, are no common words.
_ACRONYM = regex.compile(r"(?:\p{Lu}[.\-]?){1,5}|(?:\p{Lu}\. ){1,4}\p{Lu}\.")
_PROPER_WORD = regex.compile(r"\p{L}[\p{L}\p{M}'’-]{2,}")
_QUALIFIER = regex.compile(r"(?i)\s*[,(:].*|\s(?:jr|sr|ii|iii|iv)\.?\s*$", regex.DOTALL)
_OWN_ACRONYM = regex.compile(r"\((\p{Lu}[\p{Lu}\d]{1,7})s?\)")
_CODE_PREFIX = regex.compile(r"\p{Lu}+_(\p{Lu}{8,})")
_VOWEL = regex.compile(r"[aeiouy]")
_LINKING = frozenset(("and", "by", "de", "for", "in", "of", "on", "the", "to", "with"))
_QUARTERS = frozenset(("east", "north", "south", "west"))
# Words that say what kind of body it is, and that writers leave off.
_KINDS = frozenset(
    """
    ab ag co corp corporation gmbh inc llc llp ltd nv plc sa spa limited company group holding
    holdings industries motor motors technologies airlines airways bank university college
    province county city
    """.split()  # noqa: SIM905
)
# A name that holds one of these is no person's, and they are too common to follow alone.
_COMMON = _KINDS | frozenset(
    """
    academy act administration agency agreement airport alliance army assembly association
    authority board bureau capital center central centre club commission committee community
    conference congress council court cup department east energy european exchange federal
    federation festival first force foundation fund games general government hospital institute
    international island islands league ministry museum national nations network new news north
    office open organisation organization parliament partners party press program programme
    project railway republic research resources river royal school senate service services society
    south state states station street system systems team technology times trust union united war
    west works world
    accord affairs age air america analysts area assets bay bill budget business canal change
    chairman chief coast control crisis day development director division electric exports farm
    field finance food gas gold governor hall health house income insurance law life line lines
    management market markets media minister oil order peace plan plant policy port power president
    price prices prime products report reserve reserves review road secretary securities security
    series show square steel stock stores trade treasury valley water week year
    """.split()  # noqa: SIM905
)


def is_acronym(name: str) -> bool:
    """Whether only its capitals tell this name from a word, as with US or WHO."""
    return _ACRONYM.fullmatch(name.lstrip(".")) is not None


def guesses(name: str) -> Iterator[Guessed]:
    """The weak names that follow from one given name."""
    for acronym in _OWN_ACRONYM.findall(name):
        yield acronym, "upper", "form"
        yield f"{acronym}s", "initial", "form"
    if code := _CODE_PREFIX.fullmatch(name):
        yield code[1], "any", "core"
    bare = _QUALIFIER.sub("", name)
    if is_acronym(bare):
        yield from _acronym_forms(bare)
        return
    words = bare.split()
    if bare != name and len(fold(bare)) > 2:
        yield bare, "any" if len(words) > 1 else "initial", "form"
    if words:
        yield from _shorter(words, shouted=name.isupper())
        yield from _initials(bare)
        yield from _inflections(words)


def _acronym_forms(acronym: str) -> Iterator[Guessed]:
    yield acronym, "upper", "form"
    letters = fold(acronym)
    if len(letters) > 2:
        # "hsbc" is no word, but "who" and "aids" are.
        yield acronym, "tag" if _VOWEL.search(letters) else "any", "form"
    if len(letters) > 3:
        yield acronym, "initial", "form"


def _shorter(words: list[str], *, shouted: bool) -> Iterator[Guessed]:
    folded = [fold(word) for word in words]
    if (_COMMON | _LINKING).isdisjoint(folded):
        last = words[-1]
        looks_proper = shouted or not (last.islower() or last.isupper())
        if 2 <= len(words) <= 5 and looks_proper and _PROPER_WORD.fullmatch(last):
            yield last, "initial", "surname"
            yield last, "tag", "surname"
        return
    if _KINDS.isdisjoint(folded):
        return
    core = [place for place, word in enumerate(folded) if word not in _KINDS | _LINKING]
    # Of "Bank of England" the rest is a place that the bank does not stand for.
    if not core or all(folded[place] in _COMMON for place in core) or "bank" in folded[: core[0]]:
        return
    text = " ".join(words[core[0] : core[-1] + 1])
    if is_acronym(text):
        yield from ((form, case, "core") for form, case, _ in _acronym_forms(text))
    elif len(fold(text)) > 2:
        yield text, "any", "core"


def _initials(name: str) -> Iterator[Guessed]:
    words = regex.findall(r"[^\s-]+", name)
    if not all(word.isalpha() and not word.isupper() for word in words):
        return
    main = [word for word in words if fold(word) not in _LINKING]
    is_body = (
        main == words
        and not _COMMON.isdisjoint(map(fold, main))
        and _KINDS.isdisjoint(map(fold, main))
    )
    for some in (main, words if "-" in name else []):
        # Two letters are too often something else, and few people go by their initials.
        if (2 if is_body and all(word.istitle() for word in some) else 3) <= len(some) <= 5:
            yield "".join(word[0] for word in some).upper(), "upper", "initials"


def _inflections(words: list[str]) -> Iterator[Guessed]:
    name, last = " ".join(words), words[-1]
    if not (last.isascii() and last.isalpha() and last[1:].islower() and len(last) > 3):
        return
    if len(words) == 1 or last.islower():
        is_plural = last.endswith("s") and not last.endswith(("ss", "us", "is"))
        yield name[:-1] if is_plural else f"{name}s", "any", "form"
    if last.istitle() and (len(words) == 1 or fold(words[0]) in _QUARTERS):
        stem = name.rstrip("aey")
        for ending in ("n", "ns") if name.endswith("ia") else ("an", "ans", "ian", "ians", "ese"):
            yield (name if name.endswith("ia") else stem) + ending, "initial", "people"
