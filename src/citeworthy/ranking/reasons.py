"""The features that moved a score most, in an editor's words."""

from collections import defaultdict
from math import isnan

from citeworthy.model.results import Reason
from citeworthy.ranking.examples import Floats
from citeworthy.ranking.features import FEATURES, NAMES, Matrix

_MOST_FOR, _MOST_AGAINST = 3, 2
_NEGLIGIBLE = 0.05


def reasons(row: Matrix, contributions: Floats) -> tuple[Reason, ...]:
    """The strongest reasons for, then the strongest against."""
    values = dict(zip(NAMES, row.tolist(), strict=True))
    weights: dict[str, float] = defaultdict(float)
    for feature, share in zip(FEATURES, contributions.tolist(), strict=True):
        value = values[feature.name]
        phrase = feature.say(value, values) if share and not isnan(value) else None
        # Shares are relative to the average candidate, so a value that the words call low can
        # still help. "Not named in the first sentence" is no reason to cite, and is left out.
        if phrase and phrase.side * feature.trend * share >= 0:
            weights[phrase.text] += share
    ranked = sorted((Reason(*each) for each in weights.items()), key=lambda r: -abs(r.weight))
    notable = [r for r in ranked if abs(r.weight) >= _NEGLIGIBLE] or ranked[:1]
    in_favour = [reason for reason in notable if reason.weight > 0]
    against = [reason for reason in notable if reason.weight < 0]
    return (*in_favour[:_MOST_FOR], *against[:_MOST_AGAINST])
