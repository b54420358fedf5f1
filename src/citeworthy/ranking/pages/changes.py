"""Tells when two sentences are one statement with another figure, date or name.

The rules are strict, since a sentence that they miss is still shown as new.
"""

from collections.abc import Iterator
from contextlib import suppress

from citeworthy.ranking.pages.index import PageIndex
from citeworthy.text.statements import MONTHS, YEAR, Statement, Terms
from citeworthy.text.tokens import terms

# Other than for the holder of a post, a different name is mostly a synonym or a respelling.
_POSTS = frozenset(
    terms(
        """
        ceo chief executive chair chairman chairwoman president director governor mayor minister
        secretary deputy leader led head headed master manager managed coach captain owner owned
        editor maintainer treasurer spokesman spokeswoman spokesperson
        """
    )
)
_LEAST_SHARED, _LEAST_IN_CLAUSE = 2, 3
_LEAST_OF_PAGES, _LEAST_OF_DOCUMENTS = 0.7, 0.35
"""The least share of each sentence's other terms that the two have in common, by IDF."""
_LEAST_FOR_NAMES = 0.65


def changed_values(
    said: Statement, there: Statement, index: PageIndex, subject: Terms
) -> tuple[Terms, Terms] | None:
    """The page's value and the document's, if that is all that sets the statements apart."""
    own, theirs = said.terms - subject, there.terms - subject
    shared = (own & theirs) - there.figures
    differ = (own ^ theirs) - said.figures - there.figures
    if said.is_negated != there.is_negated or len(shared) < (_LEAST_SHARED if differ else 1):
        return None
    # A table's rows look alike whatever they are about.
    if len(said.figures) > len(shared):
        return None
    old_names = (there.names - MONTHS - subject) - own
    new_names = (said.names - MONTHS - subject) - theirs
    weight = index.weight(shared)
    is_clause = len(shared) >= _LEAST_IN_CLAUSE and not differ & own
    of_pages = 0.0 if is_clause else _LEAST_OF_PAGES
    if weight < of_pages * index.weight(theirs - there.figures - old_names - MONTHS):
        return None
    if weight < _LEAST_OF_DOCUMENTS * index.weight(own - said.figures - new_names - MONTHS):
        return None
    if old_names and new_names:
        # Figures for different places or bodies do not contradict each other.
        is_same = weight >= _LEAST_FOR_NAMES * index.weight((own | theirs) - old_names - new_names)
        is_successor = is_same and shared & _POSTS and _is_another_person(old_names, new_names)
        return (old_names, new_names) if is_successor else None
    if weight < of_pages * index.weight(theirs - there.figures - MONTHS):
        return None
    places = {place: value for value, place in _values(there) if value not in said.terms}
    for value, place in _values(said):
        if value not in there.terms and place in places and not _is_rounded(places[place], value):
            return Terms([places[place]]), Terms([value])
    return None


def _values(said: Statement) -> Iterator[tuple[str, tuple[str, str]]]:
    """Each figure, year and month, with what identifies its place in the sentence."""
    padded = ["", *said.sequence, ""]
    for before, term, after in zip(padded, padded[1:], padded[2:], strict=False):
        if YEAR.fullmatch(term) or (term in MONTHS and term in said.names):
            kind = "month" if term in MONTHS else "year"
            yield from ((term, (kind, each)) for each in (before, after) if each)
        elif term in said.figures:
            # What follows a figure is its unit, or what it counts.
            yield term, ("counts", after) if after else ("ends", before)


def _is_another_person(old: Terms, new: Terms) -> bool:
    are_names = len(old) in (2, 3) and len(new) in (2, 3)
    are_alike = {term[:3] for term in old} & {term[:3] for term in new}
    return are_names and not are_alike and not (old | new) & _POSTS


def _is_rounded(one: str, other: str) -> bool:
    """Whether two figures differ only in how many decimals they give."""
    rough, exact = sorted((len(each.partition(".")[2]), each) for each in (one, other))
    with suppress(ValueError):
        return rough[0] < exact[0] and abs(float(rough[1]) - float(exact[1])) < 10 ** -rough[0]
    return False
