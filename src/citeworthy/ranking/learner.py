"""The default method: the shipped model, corrected by the editor's outcomes."""

import msgspec
import numpy as np
from scipy.special import expit, logit
from threadpoolctl import threadpool_limits

from citeworthy.model.records import GRADES, Grade, Settings
from citeworthy.ranking.calibration import learned_cutoff
from citeworthy.ranking.classifier import Classifier, fit_classifier
from citeworthy.ranking.examples import Examples, Flags, Floats, level
from citeworthy.ranking.features import Matrix
from citeworthy.ranking.shipped import shipped

# These features are log-odds already, so they can count from the very first judgment.
_LEANINGS = dict.fromkeys(("wording", "topic", "target_record", "author_record"), 0.5) | {
    "right_sense": 0.5,
    "novelty": 1.5,
}
_HITS_FOR_EACH_MISS = 20
_MOST_MISSES = 6_000
_MOST_FOR_STEPS = 5_000


class LearnedRanker(msgspec.Struct):
    """One classifier says hit or miss; `steps` choose among the grades on either side."""

    bar: Grade
    hit: Classifier
    cutoff: float
    steps: dict[Grade, Classifier]

    @classmethod
    def untrained(cls, settings: Settings) -> "LearnedRanker":
        """The ranker of a new workspace."""
        steps = {grade: Classifier({}) for grade in GRADES[1:] if grade != settings.positive}
        # Garbage is mostly a namesake, which is a matter of one target and its words.
        steps["neutral"] = Classifier({"topic": 1.0, "right_sense": 1.5})
        return cls(settings.positive, Classifier(_LEANINGS), shipped().cutoff, steps)

    @classmethod
    def load(cls, saved: bytes | None, settings: Settings) -> "LearnedRanker":
        """The ranker that `dump` saved, or else the untrained one."""
        return msgspec.msgpack.decode(saved, type=cls) if saved else cls.untrained(settings)

    @classmethod
    def train(cls, examples: Examples, settings: Settings) -> "LearnedRanker":
        """A ranker that depends on these examples alone."""
        ranker = cls.untrained(settings)
        if len(examples.levels):
            # SciPy's optimiser would wake threads that only spin, at five times the cost.
            with threadpool_limits(1, "blas"):
                ranker._learn_hits(examples)
                for grade in ranker.steps:
                    ranker._learn_step(examples, grade)
        return ranker

    def dump(self) -> bytes:
        """The ranker as bytes."""
        return msgspec.msgpack.encode(self)

    def grade(self, rows: Matrix) -> tuple[list[float], list[Grade]]:
        """Each row's probability of a hit, and its grade."""
        scores = expit(self.hit.margins(rows, shipped().margins(rows, self.bar)))
        levels = np.where(scores >= self.cutoff, level(self.bar), 0)
        for grade, step in self.steps.items():
            below = np.flatnonzero(levels == level(grade) - 1)
            prior = shipped().step_margins(rows[below], grade)
            levels[below] += step.margins(rows[below], prior) >= 0
        return scores.tolist(), [GRADES[reached] for reached in levels]

    def contributions(self, rows: Matrix) -> Floats:
        """Each feature's share of each score, in log-odds."""
        return self.hit.contributions(rows, shipped().contributions(rows, self.bar))

    def _learn_hits(self, examples: Examples) -> None:
        hits = examples.levels >= level(self.bar)
        kept, weights = _thin_misses(hits)
        rows, hits, weights = examples.rows[kept], hits[kept], weights[kept]
        prior = shipped().margins(rows, self.bar)
        self.hit, held_out = fit_classifier(self.hit, rows, prior, hits, weights)
        margins = self.hit.margins(rows, prior)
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


def _thin_misses(hits: Flags) -> tuple[Flags, Floats]:
    """Which examples to keep, and their weights: every nth miss stands for n of them."""
    stride = 1 + int((~hits).sum()) // _MOST_MISSES
    return hits | (np.cumsum(~hits) % stride == 0), np.where(hits, 1.0, stride)
