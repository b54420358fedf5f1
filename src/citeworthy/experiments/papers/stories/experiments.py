"""The study's experiments, run on recorded features."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from sklearn.model_selection import StratifiedKFold

from citeworthy.experiments.grades import Marked, mark
from citeworthy.experiments.papers.stories.comparison import importance
from citeworthy.experiments.papers.stories.forests import fit_forest
from citeworthy.experiments.papers.stories.model_a import NAMES
from citeworthy.experiments.papers.stories.recording import RecordedFeatures
from citeworthy.formats.datasets import Dataset
from citeworthy.model.records import HOUR, Assessment, Judgment
from citeworthy.ranking.examples import Flags, Floats
from citeworthy.ranking.features import Matrix

FOLDS = 10


class Run(Struct, frozen=True):
    """A model's answers on the test period, and its last forest's importance by feature."""

    marked: Marked
    importance: dict[str, float] = {}


class Experiments:
    """Every result is over the same pairs, in the same order. A hit never scored is a miss."""

    def __init__(self, dataset: Dataset, recorded: RecordedFeatures) -> None:
        self._gathered, self._settings = recorded, dataset.settings
        # The recorded run's scores are the pairs' numbers.
        self._truth = mark(dataset, recorded.tested)
        self._scored = ~np.isnan(self._truth.scores)
        self._tested = self._truth.scores[self._scored].astype(np.int64)
        self._first = int(self._tested.min(initial=len(recorded.pairs)))
        # The replay has already told of any bad lines.
        judgments = dataset.records(Judgment, lambda problem: None)
        grades = {(each.target, each.document): each.grade for each in judgments}
        is_hit, silence_counts = self._settings.is_hit, self._settings.unjudged == "negative"
        self._hits = np.array([is_hit(grades.get(pair)) for pair in recorded.pairs], bool)
        self._known = np.array([silence_counts or pair in grades for pair in recorded.pairs], bool)

    @property
    def replies(self) -> Flags:
        """Which of the pairs that count are not the first post of their story."""
        return self._of_tested(self._column("tweet_position_story") > 0)

    def within(self, hours: float) -> Flags:
        """Which of the pairs that count came within some hours of their story's time."""
        return self._of_tested(self._within(hours))

    def lacking(self, names: Sequence[str]) -> list[str]:
        """The features that no pair has."""
        return [name for name in names if np.isnan(self._column(name)).all()]

    def of_replay(self, run: Iterable[Assessment]) -> Marked:
        """The answers of a replay."""
        answers = {(answer.target, answer.document): answer for answer in run}
        given = [answers.get(pair) for pair in self._gathered.pairs]
        scores = np.array([answer.score if answer else np.nan for answer in given])
        chosen = [self._settings.is_hit(answer.grade if answer else None) for answer in given]
        return self._marked(scores, np.array(chosen, bool))

    def streamed(self, names: Sequence[str], trees: int) -> Run:
        """What a replay gives: trained whenever the engine would have, on what it knew then."""
        rows, weights = self._gathered.columns(names), {}
        scores, chosen = np.zeros(len(rows)), np.zeros(len(rows), bool)
        for training, served in self._gathered.periods(self._first):
            if fitted := fit_forest(
                rows[training.examples], training.hits, trees, with_cutoff=True
            ):
                scores[served] = fitted.scores(rows[served])
                chosen[served] = scores[served] >= fitted.cutoff()
                weights = dict(zip(names, importance(fitted.forest).tolist(), strict=True))
        return Run(self._marked(scores, chosen), weights)

    def trained_once(self, names: Sequence[str], trees: int, hours: float = np.inf) -> Marked:
        """With the one forest that served as the test period began, trained within a window."""
        rows = self._gathered.columns(names)
        scores = np.zeros(len(rows))
        for training, _ in list(self._gathered.periods(self._first))[:1]:
            kept = self._within(hours)[training.examples]
            if fitted := fit_forest(rows[training.examples[kept]], training.hits[kept], trees):
                scores[self._first :] = fitted.scores(rows[self._first :])
        return self._marked(scores)

    def shuffled(
        self, names: Sequence[str], trees: int, *, hindsight: bool = False
    ) -> Marked | None:
        """Stratified folds over all pairs, which look ahead; None if there are too few outcomes.

        With `hindsight`, an author's citations are those of the whole period, as in the thesis.
        """
        rows, known = self._gathered.columns(names), np.flatnonzero(self._known)
        hits, scores = self._hits[known], np.zeros(len(rows))
        if min(hits.sum(), (~hits).sum()) < FOLDS:
            return None
        if hindsight:
            rows[:, NAMES.index("user_techmeme_citations")] = self._citations_in_all()
        for seen, unseen in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(known, hits):
            if fitted := fit_forest(rows[known[seen]], hits[seen], trees):
                scores[known[unseen]] = fitted.scores(rows[known[unseen]])
        return self._marked(scores)

    def _citations_in_all(self) -> list[float]:
        authors = self._gathered.authors
        citations = Counter(compress(authors, self._hits))
        return [citations[author] if author else np.nan for author in authors]

    def _column(self, name: str) -> Matrix:
        return self._gathered.columns([name])[:, 0]

    def _within(self, hours: float) -> Flags:
        return self._column("tweet_time_between_story_and_tweet") <= hours * HOUR

    def _of_tested(self, values: Flags) -> Flags:
        flags = np.zeros(len(self._scored), bool)
        flags[self._scored] = values[self._tested]
        return flags

    def _marked(self, scores: Floats, chosen: Flags | None = None) -> Marked:
        truth, placed = self._truth, self._truth.scores.copy()
        placed[self._scored] = scores[self._tested]
        picks = truth.chosen if chosen is None else self._of_tested(chosen)
        return replace(truth, scores=placed, chosen=picks)
