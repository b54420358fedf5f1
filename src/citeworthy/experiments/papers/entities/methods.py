"""The paper's twenty configurations, by the names that `--method` takes."""

from functools import partial

import numpy as np

from citeworthy.candidates.pairs import Pair
from citeworthy.experiments.papers.entities.classifiers import SCHEMES, PaperRanker, Scheme
from citeworthy.experiments.papers.entities.features import (
    NAMES,
    PairText,
    Timeline,
    static_features,
    variant_mentions,
)
from citeworthy.experiments.papers.entities.language_models import POLICIES, DynamicModel, Policy
from citeworthy.index.tables import Table
from citeworthy.model.records import Grade
from citeworthy.model.storage import KeyValueStore
from citeworthy.ranking.features import Matrix
from citeworthy.ranking.features.evidence import Evidence
from citeworthy.ranking.features.extractor import FeatureExtractor
from citeworthy.ranking.methods import Method
from citeworthy.ranking.statistics import Statistics

# The paper trains once. Retraining at each half more outcomes lets it keep up with the default.
GROWTH = 0.5


class PaperExtractor(FeatureExtractor):
    """The paper's features, for the documents that hold a name from the entity's profile."""

    names = NAMES

    def __init__(self, policy: Policy, storage: KeyValueStore, statistics: Statistics) -> None:
        self._policy = policy
        self._history = statistics.history
        self._timelines = Table(storage, "kba timelines", Timeline, keep_days=730)
        self._models = Table(storage, "kba models", DynamicModel, keep_days=np.inf)
        self.hears_grades = bool(policy.grades)

    def select(self, pairs: list[Pair]) -> list[Pair]:
        """Only names make a candidate."""
        return [pair for pair in pairs if variant_mentions(pair)]

    def describe(self, evidence: Evidence) -> Matrix:
        """A pair's row of features."""
        pair_text, now = PairText(evidence.pair), self._history.now
        dynamic = self._models.edit(evidence.target.id, now).similarity(pair_text.whole_bag, now)
        return np.array([*self.static(pair_text, evidence), dynamic], np.float32)

    def static(self, pair_text: PairText, evidence: Evidence) -> list[float]:
        """Count the match, and give the features that are the same under every policy."""
        timeline = self._timelines.edit(evidence.target.id, self._history.now)
        timeline.add(self._history.now)
        return static_features(pair_text, evidence.target, timeline)

    def graded(self, pair: Pair, grade: Grade) -> None:
        """Feed the dynamic model."""
        if grade in self._policy.grades:
            pair_text = PairText(pair)
            bag = pair_text.snippet_bag if self._policy.by_snippet else pair_text.whole_bag
            self._models.edit(pair.target, self._history.now).add(bag, pair.arrival.time)

    def save(self) -> None:
        """Write to the store."""
        self._timelines.save()
        self._models.save()


CONFIGURATIONS: dict[str, tuple[Scheme, Policy]] = {
    f"kba-{scheme}" + (f"-{name}" if policy.grades else ""): (scheme, policy)
    for name, policy in POLICIES.items()
    for scheme in SCHEMES
}
METHODS = {
    name: Method(
        partial(PaperRanker.load, scheme),
        partial(PaperRanker.train, scheme),
        partial(PaperExtractor, policy),
        GROWTH,
    )
    for name, (scheme, policy) in CONFIGURATIONS.items()
}
