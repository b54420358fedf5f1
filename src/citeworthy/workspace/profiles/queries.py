"""Trying a query before it is saved."""

from collections.abc import Sequence
from math import inf

from citeworthy.model.profiles import Example, Preview
from citeworthy.model.records import Document, Mention, Target
from citeworthy.text.passages import passage

_EXAMPLES = 10


def preview_query(trial: Target, current: Target | None, documents: Sequence[Document]) -> Preview:
    """What a target matches with a query, beside what it does as it is."""
    originals = [document for document in documents if not document.repost_of]
    found = _matches(trial, originals)
    known = _matches(current, originals) if current else {}
    new = [index for index in found if index not in known]
    shown = [*new, *(index for index in found if index in known)][:_EXAMPLES]
    examples = tuple(Example(originals[i], passage(originals[i], found[i])) for i in shown)
    return Preview(trial.query, len(originals), len(found), len(new), examples)


def _matches(target: Target, documents: Sequence[Document]) -> dict[int, list[Mention]]:
    """The mentions in each document that a target's names or query find, by its index."""
    # Imported late: they need NumPy.
    from citeworthy.candidates.pairs import Arrival
    from citeworthy.pipeline.preparation import Preparer

    preparer = Preparer([target])
    arrivals = [Arrival(0, inf, document) for document in documents]
    preparer.match(arrivals)
    return {
        index: arrival.candidates[target.id]
        for index, arrival in enumerate(arrivals)
        if target.id in arrival.candidates
        and preparer.queries.admits(target.id, arrival.query_hits)
    }
