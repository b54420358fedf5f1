"""Rebuild the shipped model: python scripts/train_shipped.py DATA_FOLDER

It learns from `wikinews` and `optech-*` alone, as they stood at their `test_from`, and from the
portable features alone. Those are numbers, so the model holds no text. The weights that
rank a document's sentences are fitted to all of `wikipedia-sources`, and the
shortlist's to the editions of `optech-threads`.
"""

import sys
from itertools import takewhile
from pathlib import Path

import msgspec
import numpy as np
from scipy.special import logit

from citeworthy import Dataset, Document, Grade, InputError, Judgment, Target
from citeworthy.experiments.measures import read_answers
from citeworthy.experiments.passages import TruePassages, analysed_cases
from citeworthy.experiments.replay import temporary_store
from citeworthy.experiments.shortlists import read_up_to_each
from citeworthy.model.errors import refuse
from citeworthy.pipeline.intake import Intake
from citeworthy.pipeline.past_issues import record_past_issues
from citeworthy.ranking.calibration import best_f1
from citeworthy.ranking.examples import Examples, level
from citeworthy.ranking.features import COLUMN, FEATURES, Matrix
from citeworthy.ranking.methods import RULE
from citeworthy.ranking.pages.model import Columns, fit_weights
from citeworthy.ranking.shipped import Shipped, shipped
from citeworthy.ranking.shortlists import features as shortlist_features
from citeworthy.ranking.shortlists.features import Rows
from citeworthy.ranking.shortlists.model import ShippedWeights, fit
from citeworthy.ranking.trees import Trees, grow_trees
from citeworthy.store.editions import Contents
from citeworthy.workspace.editions.periods import next_period
from citeworthy.workspace.editions.ranking import Ranker

MODEL = Path(__file__).parents[1] / "src/citeworthy/ranking/shipped.json"
PASSAGE_WEIGHTS = MODEL.parent / "pages/weights.json"
SHORTLIST_WEIGHTS = MODEL.parent / "shortlists/weights.json"
_LEAST_FIT = 0.7
_OF_NAMES = ("document", "mentions", "target", "similarity")
_OF_POSTS = ("document", "thread", "story_posts", "story_authors")


def examples_before_test(folder: Path) -> Examples:
    """The labels that the engine knew when the test period began."""

    def reject(line: int, cause: str) -> None:
        raise InputError(f"{folder}, line {line}: {cause}")

    def known(kind):
        return takewhile(lambda each: each[1].time < dataset.test_from, dataset.numbered(kind))

    dataset = Dataset(folder)
    if dataset.settings.unjudged == "ignore":
        # The entities that nobody listed for an article show what a wrong guess looks like.
        dataset.settings = msgspec.structs.replace(dataset.settings, unjudged="negative")
    with temporary_store(dataset) as store:
        # Features are the same under any method, and the rule needs no shipped model.
        intake = Intake(store, method=RULE)
        intake.add_targets(dataset.numbered(Target), reject)
        intake.add_judgments(known(Judgment))
        intake.add_documents(known(Document), reject)
        with store.database.writing():
            return intake.engine().labels.examples()


def without_faint_matches(examples: Examples) -> Examples:
    """Less most of what a wide net brings in, which would outweigh everything else."""
    rows = examples.rows
    kept = (rows[:, COLUMN["unnamed"]] == 0) | (rows[:, COLUMN["best_fit"]] >= _LEAST_FIT)
    return Examples(rows[kept], examples.levels[kept])


def grow(sets: list[tuple[Examples, Grade]], names: list[str]) -> Trees:
    """Trees over all the sets. Each set's own share of hits is offset, leaving the first's."""
    hits = [examples.levels >= level(bar) for examples, bar in sets]
    offsets = [np.full(len(some), logit(some.mean()) - logit(hits[0].mean())) for some in hits]
    rows: Matrix = np.concatenate([examples.rows for examples, _ in sets])
    everyone = np.ones(len(rows))
    return grow_trees(rows, np.concatenate(hits), everyone, np.concatenate(offsets), names=names)


def grow_for_posts(threads: Examples) -> Trees:
    names = [f.name for f in FEATURES if f.portable and f.subject in _OF_POSTS]
    return grow([(threads, "vital")], names)


def train(data: Path) -> Shipped:
    news, topics, threads = (
        examples_before_test(data / name)
        for name in ("wikinews", "optech-topics", "optech-threads")
    )
    topics = without_faint_matches(topics)
    portable = {f.name: f.subject for f in FEATURES if f.portable}
    of_names = [
        name for name, subject in portable.items() if subject in _OF_NAMES and name != "links"
    ]
    model = Shipped(
        useful=grow([(news, "useful"), (topics, "vital")], of_names),
        vital=grow([(news, "vital"), (topics, "vital")], of_names),
        posts=grow_for_posts(threads),
        cutoff=0.5,
    )
    rows = np.concatenate([news.rows, threads.rows])
    hits = np.concatenate([news.levels, threads.levels]) >= level("useful")
    f1, _ = best_f1(model.margins(rows, "useful"), hits, np.ones(len(hits)))
    return msgspec.structs.replace(model, cutoff=round(f1 / 2, 3))


def cited_sentences(folder: Path) -> dict[str, tuple[Columns, np.ndarray]]:
    """For each case from before an edit, its sentences' features and the cited ones."""
    dataset = Dataset(folder)
    answers = read_answers(dataset.table("true-passages"), TruePassages)
    truth = {each.case: each for each in answers if each.when == "before"}
    return {
        case.id: (text.features(), np.array([true.holds(s.start, s.end) for s in text.sentences]))
        for case, text in analysed_cases(dataset)
        if (true := truth.get(case.id)) and text.sentences
    }


def train_passages(data: Path) -> dict[str, float]:
    return fit_weights(list(cited_sentences(data / "wikipedia-sources").values()))


def shortlist_examples(folder: Path) -> list[tuple[Rows, np.ndarray]]:
    """Each candidate at each deadline before the test period: with its score, and without."""
    dataset = Dataset(folder)
    tables: tuple[list, list] = ([], [])
    with temporary_store(dataset) as store:
        ranker = Ranker(store)
        for issue in read_up_to_each(Intake(store), dataset, refuse):
            if (issue.published or issue.deadline) >= dataset.test_from:
                break
            with store.database.writing():
                for table, everything in zip(tables, (False, True), strict=True):
                    wanted = Contents(until=issue.deadline.timestamp(), everything=everything)
                    _, described, _ = ranker.describe(next_period(store, wanted))
                    hits = [each.id in issue.cited for each in described.documents]
                    table.append(np.column_stack([described.rows, hits]))
                record_past_issues(store, [issue])
    return [(table[:, :-1], table[:, -1]) for table in map(np.concatenate, tables)]


def train_shortlists(data: Path) -> ShippedWeights:
    fitted = []
    for rows, hits in shortlist_examples(data / "optech-threads"):
        # Its value is the same in every row, so it would only take a share of the constant.
        rows[:, shortlist_features.COLUMN["unscored"]] = 0
        weights = fit(rows, hits, np.zeros(len(hits))).tolist()
        features = zip(shortlist_features.FEATURES, weights, strict=True)
        fitted.append({each.name: weight for each, weight in features if each.weight is None})
    return ShippedWeights(*fitted)


def save(model: object, path: Path) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(model)) + b"\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    save(train(Path(sys.argv[1])), MODEL)
    save(train_passages(Path(sys.argv[1])), PASSAGE_WEIGHTS)
    # Last, since it reads the scores that the first model gives.
    shipped.cache_clear()
    save(train_shortlists(Path(sys.argv[1])), SHORTLIST_WEIGHTS)
