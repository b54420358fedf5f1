"""The thesis's experiments on a dataset, beside the default, as one report."""

from collections.abc import Mapping

import numpy as np
from msgspec.structs import astuple

from citeworthy.experiments.grades import Marked
from citeworthy.experiments.papers.report import Cell, Report
from citeworthy.experiments.papers.stories.collaborative_filtering import (
    Grid,
    names_b,
    names_c,
    names_hybrid,
)
from citeworthy.experiments.papers.stories.comparison import McNemar, f1_by_cutoff
from citeworthy.experiments.papers.stories.experiments import FOLDS, Experiments, Run
from citeworthy.experiments.papers.stories.forests import TREES
from citeworthy.experiments.papers.stories.methods import B_STORIES, C_NEIGHBOURS, C_STORIES
from citeworthy.experiments.papers.stories.model_a import NAMES, Likes
from citeworthy.experiments.papers.stories.neighbours import Limit
from citeworthy.experiments.papers.stories.recording import record_features
from citeworthy.experiments.replay import replay
from citeworthy.formats.datasets import Dataset
from citeworthy.formats.files import AnyPath
from citeworthy.model.errors import InputError, OnProblem, refuse
from citeworthy.model.records import Target
from citeworthy.pipeline.intake import OnProgress
from citeworthy.ranking.examples import Flags, Floats

# The settings of the thesis's Tables 6.1, 6.3 and 6.5.
_WINDOWS = (1, 2, 6, 24, 48)
_STORIES = (5, 10, 25, 50, None)
_NEIGHBOURS = (5, 25, 50, 75, 100, None)
GRID = Grid(_STORIES, _STORIES, _NEIGHBOURS, ((B_STORIES, C_NEIGHBOURS),))

_BASE, _A, _DEFAULT = "Base case (likes)", "Model A", "Citeworthy's default"
MODELS = {
    _BASE: Likes.names,
    _A: NAMES,
    "Model B": NAMES + names_b(B_STORIES),
    "Model C": NAMES + names_c(C_STORIES, C_NEIGHBOURS),
    "Hybrid of B and C": NAMES + names_hybrid(B_STORIES, C_NEIGHBOURS),
}
_FILTERING = [name for name in MODELS if name not in (_BASE, _A)]
_SIGNIFICANT = 0.05
_BEST_SHOWN, _WORST_SHOWN = 15, 5
_MOST_POINTS = 400


def study_stories(
    folder: AnyPath,
    *,
    trees: int = TREES,
    on_problem: OnProblem = refuse,
    on_progress: OnProgress | None = None,
) -> str:
    """The report as HTML. The sweeps and the shuffled folds use a quarter of the `trees`."""
    dataset = Dataset(folder)
    if not any(target.kind == "story" for target in dataset.records(Target, lambda _: None)):
        raise InputError(f"{dataset.folder} has no stories among its targets")
    experiments = Experiments(
        dataset, record_features(dataset, GRID, trees, on_problem, on_progress)
    )
    runs = {name: experiments.streamed(features, trees) for name, features in MODELS.items()}
    default = replay(folder, on_problem=lambda _: None, on_progress=on_progress)
    results = {name: run.marked for name, run in runs.items()}
    results[_DEFAULT] = experiments.of_replay(default)
    report, fewer = Report(f"Posts to cite in {dataset.folder.resolve().name}"), -(-trees // 4)
    _compare(report, experiments, results, f"{dataset.test_from:%Y-%m-%d}", trees)
    _curves(report, results)
    _significance(report, results)
    _windows(report, experiments, fewer)
    _sweeps(report, experiments, fewer)
    _folds(report, experiments, results, fewer)
    _importance(report, runs)
    return report.html()


def _compare(
    report: Report, experiments: Experiments, results: Mapping[str, Marked], start: str, trees: int
) -> None:
    counts = results[_A].measures()
    report.section("In time order")
    report.paragraph(
        "The models of Weggersen and Weggersen (2017), each trained only on what was known when a "
        f"post arrived, with forests of {trees} trees. Measured from {start} on: "
        f"{counts['pairs']:,} posts and {counts['positives']:,} hits. B has k = {B_STORIES} and C "
        f"has k = {C_STORIES}, l = {C_NEIGHBOURS}, the thesis's best; the hybrid has B's k and C's "
        "l. f1 is at the model's own cutoff and max_f1 at the best in hindsight. Replies are all "
        "posts but each story's first."
    )
    measures, replies = ("ap", "f1", "max_f1"), experiments.replies
    report.table(
        ["Model", *measures, *(f"{measure}, replies" for measure in measures)],
        [
            [name, *_measured(marked, measures), *_measured(marked, measures, replies)]
            for name, marked in results.items()
        ],
        marked=[_DEFAULT],
    )
    if lacking := experiments.lacking(Likes.names + NAMES):
        report.paragraph(f"No post in this dataset has a value for: {', '.join(lacking)}.")


def _curves(report: Report, results: Mapping[str, Marked]) -> None:
    report.precision_recall("Precision and recall, in time order.", _for_curves(results))
    _plot_f1(report, "F1 at each cutoff, in time order.", results)


def _significance(report: Report, results: Mapping[str, Marked]) -> None:
    report.section("McNemar's test against Model A")
    report.paragraph(
        "Each model is taken at its best cutoff in hindsight, as in the thesis. The test compares "
        "the number of errors, in which a missed citation and a needless suggestion weigh the same."
    )
    tests = {
        name: McNemar.of(_right(results[_A]), _right(marked))
        for name, marked in results.items()
        if name != _A
    }
    report.table(
        ["Model", "Both wrong", "Only A wrong", "Only it wrong", "Both right", "χ²", "p"],
        [[name, *astuple(test), test.statistic, f"{test.p:.4f}"] for name, test in tests.items()],
    )
    bar = results[_A].measures()["max_f1"]
    better = [
        name
        for name in _FILTERING
        if tests[name].p < _SIGNIFICANT
        and tests[name].only_first_wrong > tests[name].only_second_wrong
        and results[name].measures()["max_f1"] > bar
    ]
    report.paragraph(
        "Models with collaborative filtering that have both a higher max_f1 than Model A and "
        f"significantly fewer errors: {', '.join(better) or 'none'}."
    )


def _windows(report: Report, experiments: Experiments, trees: int) -> None:
    report.section("The window")
    report.paragraph(
        f"Model A with {trees} trees, trained once as the test period began. It is trained and "
        "measured on the posts that came within the window. The last column counts the hits "
        "outside it as missed."
    )
    rows: list[list[Cell]] = []
    runs = {}
    for hours in (*_WINDOWS, np.inf):
        name = "No limit" if np.isinf(hours) else f"{hours} h"
        marked, inside = experiments.trained_once(NAMES, trees, hours), experiments.within(hours)
        hits = int(marked.hits[inside].sum())
        within = _measured(marked, ("ap", "max_f1"), inside)
        overall = f1_by_cutoff(np.where(inside, marked.scores, np.nan), marked.hits)[1]
        rows.append([name, int(inside.sum()), hits, *within, float(overall.max(initial=0))])
        if hits:
            runs[name] = marked.among(inside)
    report.table(["Window", "Posts", "Hits", "ap", "max_f1", "max_f1 over all hits"], rows)
    report.precision_recall("Precision and recall within each window.", _for_curves(runs))
    _plot_f1(report, "F1 at each cutoff within each window.", runs)


def _sweeps(report: Report, experiments: Experiments, trees: int) -> None:
    def cell(added: tuple[str, ...]) -> str:
        measures = experiments.trained_once(NAMES + added, trees).measures()
        return f"{measures['max_f1']:.3f} / {measures['ap']:.3f}"

    report.section("k and l")
    report.paragraph(
        f"max_f1 / ap with {trees} trees, trained once as the test period began. Model A alone has "
        f"{cell(())}. The best of many settings owes something to chance."
    )
    report.table(
        ["k", "Model B", *(f"C, l = {_shown(limit)}" for limit in _NEIGHBOURS)],
        [
            [_shown(k), cell(names_b(k)), *(cell(names_c(k, limit)) for limit in _NEIGHBOURS)]
            for k in _STORIES
        ],
    )


def _folds(
    report: Report, experiments: Experiments, results: Mapping[str, Marked], trees: int
) -> None:
    report.section("Shuffled folds, which look ahead")
    report.paragraph(
        f"The thesis's protocol: {FOLDS} shuffled, stratified folds, here over the whole stream, "
        f"with {trees} trees, and measured on the same posts as above. A forest then learns from "
        "later posts, those on the same story among them, so no live system could have these "
        "scores. The last row also counts each author's citations over the whole period, as the "
        "thesis does; that count includes the post's own."
    )
    measures = ("ap", "max_f1")
    rows: list[list[Cell]] = []
    for name, features in MODELS.items():
        shuffled = experiments.shuffled(features, trees)
        rows.append([name, *_measured(results[name], measures), *_measured(shuffled, measures)])
    leaking = _measured(experiments.shuffled(NAMES, trees, hindsight=True), measures)
    rows.append([f"{_A}, citations in hindsight", None, None, *leaking])
    orders = ("in time order", "shuffled")
    report.table(["Model", *(f"{m}, {order}" for order in orders for m in measures)], rows)


def _importance(report: Report, runs: Mapping[str, Run]) -> None:
    report.section("Importance of the features")
    report.paragraph(
        "Equation 5.2 on each model's last forest: how often a feature splits the top three levels "
        "of a tree, over the number of times that it is expected to be a candidate there."
    )
    columns = []
    for name in (_A, *_FILTERING):
        ranked = sorted(runs[name].importance.items(), key=lambda each: -each[1])
        shown = ranked[:_BEST_SHOWN] + ranked[-_WORST_SHOWN:]
        columns.append([f"{feature.partition('(')[0]} {value:.2f}" for feature, value in shown])
    ranks = [*map(str, range(1, _BEST_SHOWN + 1)), *(f"-{n}" for n in range(_WORST_SHOWN, 0, -1))]
    report.table(["Rank", _A, *_FILTERING], zip(ranks, *columns, strict=False))


def _plot_f1(report: Report, caption: str, runs: Mapping[str, Marked]) -> None:
    with report.plot(caption, "Cutoff", "F1") as axes:
        for name, marked in runs.items():
            cutoffs, f1 = f1_by_cutoff(marked.scores, marked.hits)
            # Most scores are near 0, so the points are taken ever further apart.
            shown = np.geomspace(1, max(len(f1), 1), _MOST_POINTS).astype(int) - 1
            shown = np.unique(shown)[: len(f1)]
            axes.plot(cutoffs[shown], f1[shown], "-" if len(shown) > 1 else "o", label=name)


def _for_curves(runs: Mapping[str, Marked]) -> dict[str, tuple[Floats, Flags]]:
    return {
        name: (np.where(np.isnan(marked.scores), -np.inf, marked.scores), marked.hits)
        for name, marked in runs.items()
    }


def _right(marked: Marked) -> Flags:
    cutoffs, f1 = f1_by_cutoff(marked.scores, marked.hits)
    right: Flags = (marked.scores >= (cutoffs[f1.argmax()] if len(f1) else 1)) == marked.hits
    return right


def _measured(
    marked: Marked | None, names: tuple[str, ...], among: Flags | None = None
) -> list[Cell]:
    """Some measures; none where there is no hit to find."""
    if marked and among is not None:
        marked = marked.among(among)
    if marked is None or not marked.hits.any():
        return [None] * len(names)
    measures = marked.measures()
    return [measures[name] for name in names]


def _shown(limit: Limit) -> str:
    return "∞" if limit is None else str(limit)
