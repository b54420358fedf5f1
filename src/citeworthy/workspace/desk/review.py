"""Looks closely at the few candidates that will be shown: their news, source and copies."""

from collections.abc import Hashable, Sequence

from msgspec import Struct

from citeworthy.candidates.pairs import Pair
from citeworthy.model.pages import Comparison, Verdict
from citeworthy.model.records import Document, Mention, Target
from citeworthy.model.results import Copy, Passage
from citeworthy.pipeline.pages import PageComparer, names_in
from citeworthy.store import Store
from citeworthy.store.inbox import StoredInbox, Waiting
from citeworthy.text.passages import highlight, is_short_post, passage
from citeworthy.workspace.pages.verdicts import alternative

_COMPARISONS_KEPT = 2_000


class Review(Struct, frozen=True):
    """`document` is the one to cite among the candidate's copies."""

    document: Document
    mentions: tuple[Mention, ...]
    passage: Passage
    comparison: Comparison | None
    verdict: Verdict | None
    instead: Copy | None
    copies: tuple[Copy, ...]


class Reviewer:
    """A comparison is kept until the document, the page or what was cited changes."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._inbox = StoredInbox(store.database.connection)
        self._comparer = PageComparer(store)
        self._bases: dict[str, int | tuple[int, ...]] = {}
        self._comparisons: dict[Hashable, Comparison] = {}

    def begin(self) -> None:
        """Call this in each new transaction."""
        self._bases.clear()

    def has_page(self, target: str) -> bool:
        """Whether a target's candidates are compared with a page."""
        return isinstance(self._basis(target), int)

    def review(self, pair: Pair, target: Target, stored: Waiting, *, may_swap: bool) -> Review:
        """With `may_swap`, another copy may take the candidate's place."""
        document, mentions, copies = pair.document, pair.mentions, self._inbox.copies(stored)
        if copies and may_swap:
            waiting = self._inbox.waiting_copies(stored)
            lead = self._store.verdicts.preferred([each for _, each in waiting], target.id)
            if lead.id != document.id:
                number = next(number for number, each in waiting if each is lead)
                own = Copy(document.id, document.source, document.url)
                copies = (own, *(each for each in copies if each.id != lead.id))
                document = lead
                mentions = self._store.assessments.mentions_by_target(number).get(target.id, [])
        basis = self._basis(target.id)
        comparison = self._compare(document, target, mentions, basis)
        verdict = self._store.verdicts.of(document.url, target.id)
        is_barred = verdict and verdict.is_barred
        return Review(
            document,
            tuple(mentions),
            _key_passage(document, target, () if pair.is_member else mentions, comparison),
            comparison if basis else None,
            verdict,
            alternative(self._store, document, target.id) if is_barred else None,
            copies,
        )

    def _basis(self, target: str) -> int | tuple[int, ...]:
        if target not in self._bases:
            self._bases[target] = self._comparer.basis(target)
        return self._bases[target]

    def _compare(
        self,
        document: Document,
        target: Target,
        mentions: Sequence[Mention],
        basis: int | tuple[int, ...],
    ) -> Comparison:
        kept = self._comparisons
        content = hash((document.title, document.text, document.url))
        key = (document.id, content, target.id, target.name, len(mentions), basis)
        if key not in kept:
            if len(kept) >= _COMPARISONS_KEPT:
                del kept[next(iter(kept))]
            kept[key] = self._comparer.compare(document, target, mentions, basis)
        return kept[key]


def _key_passage(
    document: Document, target: Target, mentions: Sequence[Mention], comparison: Comparison
) -> Passage:
    """The sentence most worth citing. Without a page, it must also show why it matched."""
    if comparison.findings:
        names = sorted(names_in(document, target, mentions), key=len, reverse=True)
        key = highlight(comparison.findings[0].text, names if mentions else ())
        if comparison.against == "page":
            return key
        # A query's words may also stand where it does not match, as with NEAR.
        first, starts = comparison.findings[0], [m.start for m in mentions if not m.in_title]
        if target.query and starts and not any(first.start <= at < first.end for at in starts):
            return passage(document, mentions)
        if (key.match or not mentions) and target.kind != "story" and not is_short_post(document):
            return key
    return passage(document, mentions)
