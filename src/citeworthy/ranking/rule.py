"""The baseline that a keyword alert amounts to."""

import numpy as np

from citeworthy.model.records import Grade, Settings
from citeworthy.ranking.examples import Examples, Floats
from citeworthy.ranking.features import COLUMN, Matrix


class RuleRanker:
    """Cites whatever gives a name in full, and each story's first post. It never learns."""

    def __init__(self, settings: Settings) -> None:
        self._bar = settings.positive

    @classmethod
    def load(cls, saved: bytes | None, settings: Settings) -> "RuleRanker":
        """The rule."""
        return cls(settings)

    @classmethod
    def train(cls, examples: Examples, settings: Settings) -> "RuleRanker":
        """The rule, whatever the examples."""
        return cls(settings)

    def dump(self) -> bytes:
        """There is nothing to save."""
        return b""

    def grade(self, rows: Matrix) -> tuple[list[float], list[Grade]]:
        """A score of 1 or 0 for each row, and the grade to match."""
        scores = self.contributions(rows).sum(axis=1).clip(max=1).tolist()
        return scores, [self._bar if score else "neutral" for score in scores]

    def contributions(self, rows: Matrix) -> Floats:
        """1 for the feature that made the rule fire."""
        named, position = COLUMN["in_full"], COLUMN["position"]
        shares = np.zeros(rows.shape)
        shares[:, named] = rows[:, named] == 1
        shares[:, position] = (rows[:, COLUMN["in_story"]] == 1) & (rows[:, position] == 0)
        return shares
