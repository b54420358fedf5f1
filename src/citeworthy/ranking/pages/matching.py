"""Whether a page already has a statement, or has it with another figure, date or name."""

from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from citeworthy.model.pages import Mark
from citeworthy.ranking.pages.changes import changed_values
from citeworthy.ranking.pages.index import PageIndex
from citeworthy.text.statements import Statement, Terms, statement, without_negated_clause
from citeworthy.text.tokens import terms

# One such word makes news of a sentence that otherwise repeats the page.
TURNS = frozenset(
    terms(
        """
        died dead killed resigned quit retired sacked fired dismissed ousted arrested charged
        convicted acquitted sued fined banned cancelled closed bankrupt sold acquired merged
        renamed replaced denied former lost withdrew revoked stripped postponed delayed
        criticised criticized condemned opposed blamed regretted halted investigated apologised
        """
    )
)
_LEAST_SHARED = 2
_LEAST_SHARED_IF_REWORDED = 4
_MOST_REWORDED = 0.34
_LEAST_RECALL = 0.6


class Match(Struct, frozen=True, gc=False):
    """How a statement relates to the page sentence numbered `sentence`.

    The shares are of IDF weight: of the statement's that the nearest sentence or the whole page
    holds, and of the nearest sentence's that the statement holds. `old` and `new` are what changes.
    """

    mark: Mark = "new"
    sentence: int | None = None
    in_nearest: float = 0.0
    in_page: float = 0.0
    of_nearest: float = 0.0
    shared_terms: int = 0
    is_verbatim: bool = False
    old: Terms = frozenset()
    new: Terms = frozenset()

    @property
    def known(self) -> float:
        """From 0 to 1, how far the page says this already. Over a half only if it is so marked."""
        evidence = self.shared_terms / (self.shared_terms + 3)
        overlap = (evidence * (self.in_nearest + self.in_page) + self.of_nearest / 2) / 2.5
        return (overlap + (self.mark == "known")) / 2


def match(said: Statement, index: PageIndex, subject: Terms) -> Match:
    """Compare a statement with the page. The terms of the `subject`'s names prove nothing."""
    own = said.terms - subject
    if not (nearest := index.nearest(own)):
        return Match()
    mark: Mark = "new"
    number, old, new = nearest[0], Terms(), Terms()
    if (same := _same_statement(said, nearest, index, subject)) is not None:
        mark, number = "known", same
    else:
        for other in nearest:
            if change := changed_values(said, index.statements[other], index, subject):
                mark, number, (old, new) = "changes", other, change
                break
    there = index.statements[number]
    shared, whole = own & there.terms, index.weight(own)
    pairs = set(pairwise(said.sequence)) & set(pairwise(there.sequence))
    # A mirror may leave out a bracket or a reference, but a few words alone prove no copy.
    shorter = min(len(there.sequence), max(len(said.sequence), _LEAST_SHARED_IF_REWORDED))
    return Match(
        mark,
        number,
        in_nearest=index.weight(shared) / whole,
        in_page=index.weight(term for term in own if term in index) / whole,
        of_nearest=index.weight(shared) / index.weight(there.terms - subject),
        shared_terms=len(shared),
        is_verbatim=mark == "known" and len(pairs) >= 0.9 * (shorter - 1),
        old=old,
        new=new,
    )


def without_change(found: Match) -> Match:
    """A match that calls a statement new where it may have changed."""
    return (
        replace(found, mark="new", old=Terms(), new=Terms()) if found.mark == "changes" else found
    )


def _same_statement(
    said: Statement, nearest: list[int], index: PageIndex, subject: Terms
) -> int | None:
    """The page sentence that says the same, with the help of a few others."""
    own = said.terms - subject
    for number in sorted(nearest, key=lambda n: -len(own & index.statements[n].terms)):
        there = index.statements[number]
        if there.is_negated:
            affirmed = without_negated_clause(index.page.sentences[number].text)
            part = statement(affirmed, index.language)
            # A "not" in another clause has no bearing on this statement.
            there = there if own & (there.terms - part.terms) else part
        shared = own & there.terms
        if said.is_negated != there.is_negated or len(shared) < min(_LEAST_SHARED, len(own)):
            continue
        if not (missing := own - shared):
            return number
        if 3 * len(shared) < len(own) or changed_values(said, there, index, subject):
            continue
        # News describes its subject anew each time, and joins what the page says in two places.
        missing -= index.statements[0].terms - TURNS
        for helper in index.nearest(missing):
            if len(more := missing & index.statements[helper].terms) >= 2:
                missing -= more
        if not missing or _is_reworded(said, there, missing, subject):
            return number
    return None


def _is_reworded(said: Statement, there: Statement, missing: Terms, subject: Terms) -> bool:
    """Whether each `missing` term only takes the place of another."""
    own, theirs = said.terms - subject, there.terms - subject
    if missing & (said.figures | said.names | TURNS) or len(missing) > _MOST_REWORDED * len(own):
        return False
    # The same figure says more than the same word.
    evidence = len(own & theirs) + bool(own & there.figures)
    if evidence < _LEAST_SHARED_IF_REWORDED or len(own & theirs) < _LEAST_RECALL * len(theirs):
        return False
    return len(missing) <= len(theirs - own - there.figures - there.names)
