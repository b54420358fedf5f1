"""What is known of each document at a deadline: of itself, its item and the editions so far."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from math import exp, log

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from citeworthy.model.editions import PeriodDocument
from citeworthy.model.records import DAY
from citeworthy.ranking.shortlists.grouping import Group

Rows = NDArray[np.float64]

_LONGEST = 4_000
_USUAL_LENGTH = 500
_SUREST = 0.999
_PRIOR_CITATIONS = 0.5


class Feature(Struct, frozen=True):
    """One number about a document. A `count` enters the model by its logarithm.

    `weight` is the one it starts with where the shipped model's data has no such thing, or only
    one editor's habit. `say` words a value that speaks for an item, or else is a `caveat`.
    """

    name: str
    meaning: str
    say: Callable[[float], str] | None = None
    count: bool = False
    weight: float | None = None
    caveat: bool = False


def _some(one: str, many: str, least: int = 1) -> Callable[[float], str]:
    return lambda n: "" if n < least else one if n == 1 else many.format(f"{n:,.0f}")


def _flag(words: str) -> Callable[[float], str]:
    return lambda value: words if value > 0 else ""


FEATURES = (
    Feature("constant", "Always 1."),
    Feature("score", "The log-odds of its best score at arrival, for any target."),
    Feature("opens", "Whether it began its thread or story.", _flag("a new subject")),
    Feature("length", "The logarithm of its length."),
    Feature("turn", "Its author's earlier documents in the item.", count=True),
    Feature("by_opener", "Whether it is a later post by the one who began the item."),
    Feature("pause", "Days since the item's previous document.", count=True),
    Feature(
        "activity",
        "The item's documents since the last edition.",
        count=True,
    ),
    Feature(
        "voices",
        "The authors of those.",
        _some("", "{} people have written about it", 2),
        count=True,
    ),
    Feature("resumes", "Whether it is the first new post in an older item."),
    Feature(
        "cited_voices",
        "Later authors in the item whom the editor has cited before.",
        _some("answered by an author you have cited", "answered by {} authors you have cited"),
        count=True,
    ),
    Feature("cited_authors", "All the item's authors whom the editor has cited.", count=True),
    Feature("opener_record", "For a later document, the `author_record` of the item's first."),
    Feature("follows_open", "Whether it follows a first document that could itself be cited."),
    Feature("quiet", "The time since the item's latest document, in periods, up to 2."),
    Feature(
        "author_record",
        "The logarithm of its author's citations over those to be expected.",
        lambda lift: "you often cite this author" if lift > 0.4 else "",
    ),
    Feature(
        "covered",
        "Whether a recent edition had the item.",
        _flag("covered in a recent edition"),
        caveat=True,
    ),
    Feature("just_covered", "Whether the last edition had it."),
    Feature(
        "passed",
        "Whether an edition has passed it over.",
        _flag("held over from before the last edition"),
        weight=-1.0,
        caveat=True,
    ),
    Feature("passed_twice", "Whether two have.", weight=-1.5),
    Feature(
        "passed_activity", "For one passed over, the item's `activity`.", count=True, weight=0.0
    ),
    Feature("passed_age", "For one passed over, how long before the period it came.", weight=0.0),
    Feature("age", "Its age, as a share of the period, up to 1.", weight=-0.5),
    Feature("last_minute", "How near to the deadline it came.", weight=0.0),
    Feature(
        "outlets",
        "Other outlets with an article in the item.",
        _some("also at another outlet", "also at {} other outlets"),
        count=True,
        weight=1.0,
    ),
    Feature(
        "linkers",
        "Authors who have linked to it.",
        _some("linked to once", "linked to {} times"),
        count=True,
        weight=0.4,
    ),
    Feature(
        "replies",
        "Authors who have answered or quoted it.",
        _some("1 reply", "{} replies"),
        count=True,
        weight=0.25,
    ),
    Feature("likes", "Its likes and reposts.", _some("", "{} likes and reposts", 2), True, 0.25),
    Feature(
        "chosen",
        "Whether the editor has cited it since the last edition.",
        _flag("you cited it in the inbox"),
        weight=6.0,
    ),
    Feature("unscored", "Whether it has no score.", weight=0.0),
    Feature(
        "off_targets",
        "Whether the editor has targets, and the item concerns none.",
        _flag("about none of your targets"),
        weight=-4.0,
        caveat=True,
    ),
)
COLUMN = {feature.name: column for column, feature in enumerate(FEATURES)}
_COUNTS = [column for column, feature in enumerate(FEATURES) if feature.count]


class Context(Struct, frozen=True):
    """The period, and what the editor had done before its end.

    `ends` has the deadline and last document of the latest editions, in order. `settled` tells, by
    a document's id, which of them kept or dropped its item, and `cited` has all that were cited
    before the period. `older` are the stories that began before the documents at hand. Those from
    before `start` only show how their items began.
    """

    start: float
    since: float
    until: float
    everything: bool
    ends: Sequence[tuple[float, int]]
    settled: Mapping[str, int]
    cited: Set[str]
    chosen: Set[str]
    older: Set[str]
    citations: Counter[str]
    written: Counter[str]
    citation_rate: float

    def record_of(self, author: str) -> float:
        """The logarithm of an author's citations over those to be expected."""
        expected = self.written.get(author, 0) * self.citation_rate
        cited = self.citations.get(author, 0) if author else expected
        return log((cited + _PRIOR_CITATIONS) / (expected + _PRIOR_CITATIONS))

    def editions_passed(self, document: PeriodDocument) -> int:
        """How many of the latest editions could have had a document."""
        return sum([document.time < time and document.number <= last for time, last in self.ends])


class Described(Struct, frozen=True):
    """The documents that an edition could cite, each with its item's place and its values."""

    documents: list[PeriodDocument]
    items: NDArray[np.intp]
    values: Rows

    @property
    def rows(self) -> Rows:
        """The values as the model takes them."""
        rows = self.values.copy()
        rows[:, _COUNTS] = np.log1p(rows[:, _COUNTS])
        return rows


def describe(
    groups: Sequence[Group], linkers: Mapping[str, Set[str]], context: Context
) -> Described:
    """The features of every document that could be cited."""
    documents, items, values = [], [], []
    for place, group in enumerate(groups):
        if context.everything or any(d.targets or d.in_formed_story for d in group):
            for document, row in _describe_item(group, linkers, context):
                documents.append(document)
                items.append(place)
                values.append(row)
    table = np.array(values, np.float64).reshape(-1, len(FEATURES))
    return Described(documents, np.array(items, np.intp), table)


def _describe_item(
    group: Group, linkers: Mapping[str, Set[str]], context: Context
) -> Iterator[tuple[PeriodDocument, tuple[float, ...]]]:
    first, period = group[0], max(context.until - context.since, 1.0)
    passed = list(map(context.editions_passed, group)) if context.ends else [0] * len(group)
    new = [
        d
        for n, d in zip(passed, group, strict=True)
        if not n and not d.is_repost and d.time >= context.start
    ]
    activity, new_voices = len(new), len({d.author or d.id for d in new})
    resuming = new[0] if new and new[0].is_post and len(new) < len(group) else None
    # What an edition already had before it when it kept or dropped the item is not offered again.
    settled = max([context.settled.get(d.id, -1) for d in group]) if context.settled else -1
    most_passed = len(context.ends) - settled - 1
    covered = not context.cited.isdisjoint([d.id for d in group])
    outlets = max(len({d.outlet for d in group if not d.is_post}) - 1, 0)
    off_targets = not context.everything and not any(d.targets for d in group)
    answers, reposts, cited_voices = _responses(group, context.citations)
    # The first of many to share a link began nothing.
    opens = not first.parent and first.story not in context.older
    opens = opens and bool(first.title or first.id in answers)
    cited_authors = len({d.author for d in group if d.author and d.author in context.citations})
    opener_record, has_opener = context.record_of(first.author), False
    quiet = min((context.until - group[-1].time) / period, 2.0)
    turns: dict[str, int] = {}
    previous = first.time
    for each, editions, voices in zip(group, passed, cited_voices, strict=True):
        turn = turns[each.author] = turns.get(each.author, -1) + 1
        pause, previous = each.time - previous, each.time
        is_wanted = context.everything or each.targets or each.in_formed_story
        is_wanted = is_wanted or (opens and each is first and each.is_post)
        is_open = (
            each.time >= context.start and editions <= most_passed and each.id not in context.cited
        )
        if each.is_repost or each.is_skipped or not (is_wanted and is_open):
            continue
        age = (context.until - each.time) / period
        score = None if context.everything else each.score
        is_opener = opens and each is first
        yield (
            each,
            (
                1.0,
                0.0 if score is None else _logit(score),
                is_opener,
                log((min(each.length, _LONGEST) + 1) / _USUAL_LENGTH),
                turn if each.author else 0,
                each is not first and each.author == first.author != "",
                pause / DAY if each.is_post else 0.0,
                activity,
                new_voices,
                each is resuming,
                voices,
                cited_authors,
                0.0 if is_opener else opener_record,
                has_opener,
                quiet,
                context.record_of(each.author),
                covered,
                covered and settled == len(context.ends) - 1,
                editions >= 1,
                editions >= 2,
                activity if editions else 0,
                min(max(age - 1, 0.0), 1.0) if editions else 0.0,
                min(age, 1.0),
                exp(-7 * age),
                outlets,
                len(linkers.get(each.id, ())),
                max(each.replies, len(answers.get(each.id, ()))),
                each.likes + reposts.get(each.id, 0),
                each.id in context.chosen,
                score is None,
                off_targets,
            ),
        )
        has_opener |= is_opener


def _responses(
    group: Group, citations: Counter[str]
) -> tuple[dict[str, set[str]], dict[str, int], list[int]]:
    """Who answered each document, its reposts, and the cited authors who wrote after it."""
    if len(group) == 1:
        return {}, {}, [0]
    authors = {each.id: each.author for each in group}
    answers: dict[str, set[str]] = {}
    reposts: dict[str, int] = {}
    later: set[str] = set()
    voices = []
    for each in reversed(group):
        voices.append(len(later) - (each.author in later))
        if each.is_repost:
            reposts[each.parent] = reposts.get(each.parent, 0) + 1
        elif each.parent and (not each.author or authors.get(each.parent) != each.author):
            answers.setdefault(each.parent, set()).add(each.author or each.id)
        if each.is_post and each.author and each.author in citations:
            later.add(each.author)
    return answers, reposts, voices[::-1]


def _logit(score: float) -> float:
    score = min(max(score, 1 - _SUREST), _SUREST)
    return log(score / (1 - score))
