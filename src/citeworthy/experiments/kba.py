"""Scoring a run by the rules of TREC KBA."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from typing import Literal

from msgspec import Struct

from citeworthy.formats.files import AnyPath
from citeworthy.formats.lines import read_lines
from citeworthy.formats.readers.kba import (
    IsARunError,
    Judged,
    OnBadLine,
    Row,
    Topic,
    read_judged,
    read_rows,
    read_topics,
)
from citeworthy.model.errors import InputError, OnProblem, Problem, refuse
from citeworthy.model.records import GRADES

CUTOFFS = 999
SHORTEST_DOCUMENT = 100
TRAINING_ENDS = {
    2012: datetime(2011, 12, 31, 23, 59, 59, tzinfo=UTC),
    2013: datetime(2012, 2, 29, 23, 59, 59, tzinfo=UTC),
}
_FEWEST_HITS_IN_2014 = 4


class KbaScore(Struct, frozen=True):
    """Precision and recall are those at `cutoff`, where `macro_f` is best.

    `micro_f` and `scaled_utility` are each at their own best cutoff.
    """

    entities: int
    macro_f: float
    precision: float
    recall: float
    cutoff: int
    micro_f: float
    scaled_utility: float


class _Counts(Struct):
    """One entity's hits, and for each cutoff how many right and wrong rows lie above it."""

    hits: int
    right: list[int]
    wrong: list[int]

    def precision(self, cutoff: int) -> float:
        return self.right[cutoff] / (self.right[cutoff] + self.wrong[cutoff] or 1)

    def recall(self, cutoff: int) -> float:
        return self.right[cutoff] / (self.hits or 1)

    def utility(self, cutoff: int) -> float:
        if not self.hits:
            return 0.0
        gain = (2 * self.right[cutoff] - self.wrong[cutoff]) / (2 * self.hits)
        return (max(gain, -0.5) + 0.5) / 1.5


def score_kba(
    run: AnyPath,
    judgments: AnyPath,
    *,
    topics: AnyPath | None = None,
    positive: Literal["useful", "vital"] = "vital",
    votes: Literal["lowest", "highest"] | None = None,
    fewest_hits: int | None = None,
) -> KbaScore:
    """Score a run file. `votes` and `fewest_hits` default to the rules of the judgments' year.

    A bad line raises InputError, since a score without it would mislead.
    """
    judged = load_judged(judgments, refuse)
    highest = None if votes is None else votes == "highest"
    verdicts = judged.verdicts(highest=highest, shortest=SHORTEST_DOCUMENT)
    if end := TRAINING_ENDS.get(judged.year or 0):
        verdicts = [row for row in verdicts if row.time > end.timestamp()]
    if topics is not None:
        listed = load_topics(topics)
        trained = [topic for topic in listed if topic.training_end]
        wanted = {topic.target.id for topic in trained or listed}
        verdicts = [row for row in verdicts if row.target in wanted]
    if fewest_hits is None:
        fewest_hits = _FEWEST_HITS_IN_2014 if judged.year == 2014 else 0
    rows = read_rows(read_lines(Path(run), refuse), _told(run, refuse))
    return score_rows(rows, verdicts, positive, fewest_hits)


def score_rows(
    run: Iterable[Row], verdicts: Sequence[Row], positive: str, fewest_hits: int
) -> KbaScore:
    """Score a run against one verdict for each judged pair."""
    hit_grades = GRADES[GRADES.index(positive) :]
    truth = {(row.target, row.document): row.grade in hit_grades for row in verdicts}
    hits = Counter(target for (target, _), is_hit in truth.items() if is_hit)
    targets = sorted({target for target, _ in truth if hits[target] >= fewest_hits})
    if not any(hits[target] for target in targets):
        raise InputError(f"no entity has {max(fewest_hits, 1)} or more {positive} documents")
    best: dict[tuple[str, str], int] = {}
    for row in run:
        if row.grade in hit_grades and (pair := (row.target, row.document)) in truth:
            best[pair] = max(row.confidence, best.get(pair, 0))
    confidences: dict[tuple[str, bool], Counter[int]] = defaultdict(Counter)
    for pair, confidence in best.items():
        confidences[pair[0], truth[pair]][confidence] += 1
    entities = [
        _Counts(hits[target], _above(confidences[target, True]), _above(confidences[target, False]))
        for target in targets
    ]
    cutoffs = range(CUTOFFS)
    pooled = _Counts(
        sum(each.hits for each in entities),
        [sum(each.right[cutoff] for each in entities) for cutoff in cutoffs],
        [sum(each.wrong[cutoff] for each in entities) for cutoff in cutoffs],
    )
    precision = [fmean(each.precision(cutoff) for each in entities) for cutoff in cutoffs]
    recall = [fmean(each.recall(cutoff) for each in entities) for cutoff in cutoffs]
    chosen = max(cutoffs, key=lambda cutoff: _f1(precision[cutoff], recall[cutoff]))
    return KbaScore(
        entities=len(entities),
        macro_f=_f1(precision[chosen], recall[chosen]),
        precision=precision[chosen],
        recall=recall[chosen],
        cutoff=chosen,
        micro_f=max(_f1(pooled.precision(cutoff), pooled.recall(cutoff)) for cutoff in cutoffs),
        scaled_utility=max(fmean(each.utility(cutoff) for each in entities) for cutoff in cutoffs),
    )


def load_judged(path: AnyPath, on_problem: OnProblem) -> Judged:
    """A file of judgments, plain or compressed."""
    try:
        return read_judged(read_lines(Path(path), on_problem), _told(path, on_problem))
    except IsARunError as error:
        raise InputError(f"{path}: {error}") from None


def load_topics(path: AnyPath) -> list[Topic]:
    """A file of topics, plain or compressed."""
    text = "".join(line for _, line in read_lines(Path(path), refuse))
    try:
        return read_topics(text.encode(errors="replace"))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _told(path: AnyPath, on_problem: OnProblem) -> OnBadLine:
    return lambda line, cause: on_problem(Problem(str(path), line, cause))


def _above(confidences: Counter[int]) -> list[int]:
    """For each cutoff, how many confidences exceed it."""
    total = confidences.total()
    return [total - below for below in accumulate(confidences[cutoff] for cutoff in range(CUTOFFS))]


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall or 1)
