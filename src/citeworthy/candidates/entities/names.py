"""The names to look for: those that the editor gave, and weak ones guessed from them."""

from collections.abc import Iterator

from citeworthy.candidates.entities.guesses import Guessed, guesses
from citeworthy.model.names import Case, Name
from citeworthy.model.records import Target
from citeworthy.text.folding import fold, is_acronym
from citeworthy.text.languages import is_common_word

# Up to this length a variant may well be a common word: "Can" for Canada.
_SHORT_VARIANT = 4
# Shorter initials spell too many names by accident: "Ida", "Gao".
_SHORTEST_SPOKEN = 4


def given_names(target: Target) -> Iterator[Name]:
    """The target's name and aliases, less any alias that is banned. A query replaces a topic's."""
    if target.query and target.kind == "topic":
        return
    banned = set(map(fold, target.banned))
    aliases = (alias for alias in target.aliases if not banned or fold(alias) not in banned)
    for text in dict.fromkeys(map(_unpadded, (target.name, *aliases))):
        yield Name(target.id, text, _case_of_given(text, banned))


def guessed_names(target: Target) -> Iterator[Name]:
    """An entity's variants, and what writers make of its names, less those that are banned."""
    if target.kind != "entity":
        return
    found: list[Guessed] = [(text, _case_of_variant(text), "variant") for text in target.variants]
    found += [guess for name in target.names for guess in guesses(_unpadded(name))]
    taken = {fold(text) for text in target.banned}
    taken |= {fold(name.text) for name in given_names(target) if name.case == "any"}
    seen = {(fold(name.text), name.case) for name in given_names(target)}
    seen |= {(folded, "upper") for folded, case in seen if case == "initial"}
    for text, case, guess in found:
        folded = fold(text)
        if folded not in taken and (folded, case) not in seen:
            seen.add((folded, case))
            yield Name(target.id, text, case, guess)


def _unpadded(name: str) -> str:
    """Fixed-width exports fill a name up with spaces or NULs."""
    return name.replace("\0", "").strip()


def _case_of_given(text: str, banned: set[str]) -> Case:
    """NOKIA is also written "Nokia", but "Swift" is seldom SWIFT."""
    if not is_acronym(text):
        return "any"
    is_word = text.isalpha() and len(text) >= _SHORTEST_SPOKEN and fold(text) not in banned
    return "initial" if is_word and not is_common_word(text) else "upper"


def _case_of_variant(text: str) -> Case:
    if is_acronym(text):
        return "upper"
    is_word = " " not in text or len(text) <= _SHORT_VARIANT
    return "initial" if is_word and text[0].isupper() else "any"
