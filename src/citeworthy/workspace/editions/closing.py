"""Closing the draft, and taking that back. The caller owns the transaction."""

from itertools import islice
from typing import TYPE_CHECKING

from msgspec.structs import replace

from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError
from citeworthy.model.records import Grade, Judgment
from citeworthy.store import Store
from citeworthy.store.editions import ClosedEdition, Contents, StoredEditions
from citeworthy.store.passed_over import PassedOver
from citeworthy.store.periods import Periods

if TYPE_CHECKING:
    from citeworthy.workspace.editions.shortlists import Shortlister

# The editor is taken to have seen so many items beyond those that they kept.
_SEEN = 10
_FAINT = ("similar", "author")


def close(store: Store, draft: Contents, shortlister: "Shortlister", editor: str) -> ClosedEdition:
    """Judge what is cited as vital and what was dropped as neutral; the rest is passed over."""
    connection, now = store.database.connection, wall_clock.now()
    stored = StoredEditions(connection)
    left_out = (item for item in shortlister.offered() if not shortlister.is_kept(item))
    passed = [item.citable[0][0].id for item in islice(left_out, _SEEN)]
    clock = store.state.position().clock.now
    # A deadline that is yet to come would hide what arrives before it from the next edition.
    deadline = min(shortlister.period.until, max(now, clock + 1))
    pairs = [(id, target) for id in passed for target in _sure_targets(store, id)]
    silences = tuple(pair for pair in pairs if PassedOver(connection).add([(*pair, clock)]))
    edition = stored.add(replace(draft, silences=silences), deadline, now, passed)
    stored.save_draft(Contents())
    cited = [id for id, role in draft.roles().items() if role == "cited"]
    grades: dict[str, Grade] = {item.lead: "neutral" for item in draft.dropped}
    grades.update(dict.fromkeys(cited, "vital"))
    for document, grade in grades.items():
        for target in _sure_targets(store, document):
            given = store.judgments.grade(target, document)
            if given is None or (grade == "vital" and given in ("neutral", "useful")):
                judgment = Judgment(target, document, grade)
                store.judgments.record(judgment, now, editor=editor, batch=_batch(edition))
    return edition


def reopen(store: Store, edition: ClosedEdition, editor: str) -> None:
    """Withdraw all that closing an edition recorded, and make it the draft."""
    stored = StoredEditions(store.database.connection)
    judgments = store.judgments.log.in_batch(_batch(edition))
    if other := next((each for each in judgments if each.editor not in ("", editor)), None):
        raise InputError(f"it was closed by {other.editor}, who alone can reopen it")
    contents = stored.contents(edition.number)
    store.withdraw(judgments, editor, wall_clock.now())
    store.withdraw_silences(contents.silences)
    is_last = edition == stored.closed()[-1] and not contents.made_elsewhere
    until = contents.until if is_last else edition.deadline
    stored.remove(edition)
    stored.save_draft(replace(contents, until=until, made_elsewhere=False, silences=()))


def _sure_targets(store: Store, document: str) -> list[str]:
    """Those that a document was suggested for, and the likeliest that is more than a resemblance.

    An editor cites much that concerns no target, and its nearest one must not be taught by it.
    """
    sure, has_likeliest = [], False
    for target, number, grade in Periods(store.database.connection).targets_of(document):
        mentions, ties = store.assessments.grounds(target, number)
        is_grounded = bool(mentions) or any(t.member or t.how not in _FAINT for t in ties)
        if grade != "neutral" or (is_grounded and not has_likeliest):
            sure.append(target)
            has_likeliest = True
    return sure


def _batch(edition: ClosedEdition) -> str:
    return f"edition {edition.number}"
