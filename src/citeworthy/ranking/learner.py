"""The default method: the shipped model, corrected by the editor's labels."""

from functools import cache

import msgspec
import numpy as np
from scipy.special import expit, logit
from threadpoolctl import ThreadpoolController

from citeworthy.model.records import GRADES, Grade, Settings
from citeworthy.ranking.aboutness import is_off_target
from citeworthy.ranking.calibration import fit_intercept, learned_cutoff
from citeworthy.ranking.classifier import Classifier, fit_classifier
from citeworthy.ranking.examples import Examples, Flags, Floats, level
from citeworthy.ranking.features import COLUMN, Matrix
from citeworthy.ranking.shipped import shipped
from citeworthy.ranking.statistics.history import CITATIONS_TO_COUNT_MARKS

# These features are log-odds already, so they can count from the very first judgment.
_LOGIT_FEATURES = {
    "wording": 0.5,
    "target_wording": 0.5,
    "target_record": 0.5,
    "author_record": 0.5,
    "unlike_marks": 1.0,
    "novelty": 1.5,
}
# What a topic is scored by, beside its match, while little is cited for it.
_TOPIC_FEATURES = {"target_wording": 1.0, "unlike_marks": 1.0}
_MOST_FOR_MATCH, _CITATIONS_FOR_HALF = 0.75, 20
_TEMPERED_FROM = 1.5
_HITS_FOR_EACH_MISS = 20
_MOST_MISSES = 6_000
_MOST_FOR_STEPS = 5_000


class LearnedRanker(msgspec.Struct):
    """`hit` scores a pair, and `steps` choose among the grades on either side of the `bar`.

    `hit` learns mostly from the busiest targets, and orders a seldom cited topic's documents worse
    than their match does. So there it is blended with `match`, of which only the intercept is
    fitted. None of them decides on `garbage`: see `is_off_target`.
    """

    bar: Grade
    hit: Classifier
    cutoff: float
    steps: dict[Grade, Classifier]
    match: Classifier = msgspec.field(default_factory=lambda: Classifier(_TOPIC_FEATURES))

    @classmethod
    def untrained(cls, settings: Settings) -> "LearnedRanker":
        """The ranker of a new workspace."""
        steps = {grade: Classifier({}) for grade in GRADES[2:] if grade != settings.positive}
        return cls(settings.positive, Classifier(_LOGIT_FEATURES), shipped().cutoff, steps)

    @classmethod
    def load(cls, saved: bytes | None, settings: Settings) -> "LearnedRanker":
        """The ranker that `dump` saved, or else the untrained one."""
        return msgspec.msgpack.decode(saved, type=cls) if saved else cls.untrained(settings)

    @classmethod
    def train(cls, examples: Examples, settings: Settings) -> "LearnedRanker":
        """A ranker that depends on these examples alone."""
        ranker = cls.untrained(settings)
        examples = _without_lone_marks(examples)
        if len(examples.levels):
            # SciPy's optimiser would wake threads that only spin, at five times the cost.
            with _thread_pools().limit(limits=1, user_api="blas"):
                ranker._learn_hits(examples)
                for grade in ranker.steps:
                    ranker._learn_step(examples, grade)
        return ranker

    def dump(self) -> bytes:
        """The ranker as bytes."""
        return msgspec.msgpack.encode(self)

    def grade(self, rows: Matrix) -> tuple[list[float], list[Grade]]:
        """Each row's probability of a hit, and its grade."""
        scores = expit(self._margins(rows))
        levels = np.where(scores >= self.cutoff, level(self.bar), level("neutral"))
        for grade, step in self.steps.items():
            below = np.flatnonzero(levels == level(grade) - 1)
            prior = shipped().step_margins(rows[below], grade)
            levels[below] += step.margins(rows[below], prior) >= 0
        # Once the score has learned from a target's marks too, a high one is a doubt: show it.
        in_doubt = (scores >= self.cutoff) & _marks_count(rows)
        levels[is_off_target(rows) & ~in_doubt] = level("garbage")
        return scores.tolist(), [GRADES[reached] for reached in levels]

    def contributions(self, rows: Matrix) -> Floats:
        """Each feature's share of each score, in log-odds."""
        prior, share = shipped().contributions(rows, self.bar), _share_of_match(rows)[:, None]
        learned = self.hit.contributions(rows, prior)
        return learned + share * (self.match.contributions(rows, prior) - learned)

    def _margins(self, rows: Matrix) -> Floats:
        prior, share = shipped().margins(rows, self.bar), _share_of_match(rows)
        margins = self.hit.margins(rows, prior)
        margins += share * (self.match.margins(rows, prior) - margins)
        # Even a perfect match need not be worth citing, so only citations allow near certainty.
        excess = (margins - _TEMPERED_FROM).clip(min=0)
        margins -= share / _MOST_FOR_MATCH * (excess - np.log1p(excess) / 2)
        return margins

    def _learn_hits(self, examples: Examples) -> None:
        hits = examples.levels >= level(self.bar)
        kept, weights = _subsample_misses(hits)
        rows, hits, weights = examples.rows[kept], hits[kept], weights[kept]
        prior = shipped().margins(rows, self.bar)
        self.hit, held_out = fit_classifier(self.hit, rows, prior, hits, weights)
        margins = self.hit.margins(rows, prior)
        of_topics = weights * _share_of_match(rows)
        self.match.intercept = fit_intercept(self.match.margins(rows, prior), hits, of_topics)
        if hits.sum() >= _HITS_FOR_EACH_MISS * (1 + (~hits).sum()):
            # This editor records only citations. They lift every score, but show no new cutoff.
            self.cutoff = float(expit(logit(self.cutoff) + max(0, (margins - prior).mean())))
        self.cutoff = learned_cutoff(held_out, expit(margins), hits, weights, self.cutoff)

    def _learn_step(self, examples: Examples, grade: Grade) -> None:
        levels, bar = examples.levels, level(self.bar)
        same_side = (levels >= bar) == (level(grade) >= bar)
        chosen = np.flatnonzero(same_side & (levels >= level(grade) - 1))[-_MOST_FOR_STEPS:]
        if len(chosen):
            rows, reached = examples.rows[chosen], levels[chosen] >= level(grade)
            prior, weights = shipped().step_margins(rows, grade), np.ones(len(chosen))
            self.steps[grade], _ = fit_classifier(self.steps[grade], rows, prior, reached, weights)


def _share_of_match(rows: Matrix) -> Floats:
    """The weight of `LearnedRanker.match` in each row's score, which is 0 unless for a topic."""
    cited = np.nan_to_num(rows[:, COLUMN["target_cited"]]).astype(np.float64)
    share = _MOST_FOR_MATCH * _CITATIONS_FOR_HALF / (_CITATIONS_FOR_HALF + cited)
    return np.where(np.isnan(rows[:, COLUMN["topic_score"]]), 0.0, share)


def _marks_count(rows: Matrix) -> Flags:
    """The rows whose target has enough citations for its marks to count: see `History.counts`."""
    return np.greater_equal(rows[:, COLUMN["target_cited"]], CITATIONS_TO_COUNT_MARKS)


def _without_lone_marks(examples: Examples) -> Examples:
    rows, levels = examples.rows, examples.levels
    kept = (levels != level("garbage")) | _marks_count(rows) | (rows[:, COLUMN["in_story"]] > 0)
    return examples if kept.all() else Examples(rows[kept], levels[kept])


def _subsample_misses(hits: Flags) -> tuple[Flags, Floats]:
    """Which examples to keep, and their weights: every nth miss stands for n of them."""
    stride = 1 + int((~hits).sum()) // _MOST_MISSES
    return hits | (np.cumsum(~hits) % stride == 0), np.where(hits, 1.0, stride)


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding the loaded libraries takes as long as a small training."""
    return ThreadpoolController()
