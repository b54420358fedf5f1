"""What the workspace's methods return."""

from datetime import date, datetime
from typing import Literal, TypeAlias

from msgspec import Struct

from citeworthy.model.pages import Comparison, Verdict
from citeworthy.model.records import Document, Grade, Mention, Settings, Target, Tie

MuteKind: TypeAlias = Literal["site", "source", "author"]
InboxPart: TypeAlias = Literal["recent", "backlog", "all"]

ADVICE: dict[Grade, str] = {
    "vital": "timely",
    "useful": "suggested",
    "neutral": "",
    "garbage": "off target",
}
"""A predicted grade in words. Where little is cited, a low chance can still be among the best."""


class Passage(Struct, frozen=True):
    """Text on one line, split around the name. `match` is empty if no name was found."""

    before: str = ""
    match: str = ""
    after: str = ""

    def __str__(self) -> str:
        return self.before + self.match + self.after


class Reason(Struct, frozen=True):
    """Why a score is what it is. `weight` is in log-odds, and negative if it counts against."""

    text: str
    weight: float


class Copy(Struct, frozen=True):
    """Another document with the same text, or the same news."""

    id: str
    source: str
    url: str


class Entry(Struct, frozen=True):
    """A candidate in the inbox, graded with every judgment made so far.

    A document that fits `other_targets` too is one entry, for the target that it fits best.
    One that is `passed_over` has been left unjudged for so long that it counts as a miss.
    `comparison` is with the target's page, or else with what was cited. Where the `verdict` on the
    source bars it, the same news may be had from another `instead`.
    """

    target: Target
    document: Document
    score: float
    grade: Grade
    score_at_arrival: float
    mentions: tuple[Mention, ...]
    passage: Passage
    reasons: tuple[Reason, ...]
    ties: tuple[Tie, ...] = ()
    copies: tuple[Copy, ...] = ()
    passed_over: bool = False
    comparison: Comparison | None = None
    verdict: Verdict | None = None
    instead: Copy | None = None
    other_targets: tuple[Target, ...] = ()

    @property
    def reasons_beside_passage(self) -> list[Reason]:
        """The reasons, without one that only quotes the passage."""
        said = f"adds: {self.passage}"
        return [each for each in self.reasons if not said.startswith(each.text.rstrip("…"))]


class Entries(list[Entry]):
    """The inbox's entries. `hidden` more pass the filters, but seem to be about something else.

    `backlog` counts the older documents that were left out, up to 10,000.
    """

    hidden = 0
    backlog = 0


class Dismissal(Struct, frozen=True):
    """One step that took old `documents` out of the inbox."""

    step: int
    documents: int


class Imported(Struct):
    """What an import added or changed. `unchanged` counts the records that were there already.

    `revised` counts the documents that were edited, and `deleted` those that lost their text.
    """

    targets: int = 0
    documents: int = 0
    judgments: int = 0
    unchanged: int = 0
    notes: list[str] = []
    revised: int = 0
    deleted: int = 0


class Pruning(Struct, frozen=True):
    """How many documents retention has deleted, and when it last did."""

    documents: int = 0
    last: datetime | None = None


class Status(Struct, frozen=True):
    """A workspace in numbers. `clock` is the arrival of the latest document."""

    path: str
    format: int
    settings: Settings
    clock: datetime | None
    targets: int
    documents: int
    unjudged: int
    judged: dict[Grade, int]
    awaiting_documents: int
    outcomes_learned: int
    pruned: Pruning = Pruning()


class Judged(Struct, frozen=True):
    """A pair with its latest grade, and that judgment's time, `id` and `editor`."""

    target: Target
    document: Document
    grade: Grade
    time: datetime
    passage: Passage
    id: int = 0
    editor: str = ""


class Mute(Struct, frozen=True):
    """A site with its subdomains, a source or an author that is kept out of the inbox.

    `handle` is what readers know an author by, where `name` is a service's id.
    """

    kind: MuteKind
    name: str
    handle: str = ""


class Period(Struct, frozen=True):
    """A target's candidates in some days. `burst` is Kleinberg's level: 0 is no burst."""

    start: date
    days: int
    candidates: int
    cited: int
    burst: int


class Uptake(Struct, frozen=True):
    """What became of the candidates of some days, by their grade at arrival.

    Of those `suggested`, some were `accepted` or `declined` by a judgment, some `passed_over` in
    silence, and the rest still wait. `missed` ones were cited without having been suggested, and
    the `unmatched` among them were never candidates. `judged` counts all pairs with a judgment.
    """

    start: date
    days: int
    suggested: int
    accepted: int
    declined: int
    missed: int
    unmatched: int = 0
    passed_over: int = 0
    judged: int = 0


class Reliance(Struct, frozen=True):
    """A feature's share of all that moved the latest scores."""

    feature: str
    meaning: str
    share: float


class Yield(Struct, frozen=True):
    """How many of a source's documents were candidates, were judged, and were cited."""

    source: str
    candidates: int
    judged: int
    cited: int
