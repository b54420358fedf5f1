"""The report of `citeworthy study tags`."""

from collections.abc import Sequence
from math import exp, nan
from statistics import fmean, pstdev

import numpy as np

from citeworthy.experiments.papers.report import Cell, Report
from citeworthy.experiments.papers.tags import methods
from citeworthy.experiments.papers.tags.experiments import NO_FOLLOWS, Experiments, Trial
from citeworthy.experiments.papers.tags.pairs import CandidateScope
from citeworthy.formats.datasets import Dataset
from citeworthy.formats.files import AnyPath
from citeworthy.model.errors import InputError, OnProblem, refuse
from citeworthy.pipeline.intake import OnProgress

_CUTS = (1, 2, 3, 4, 5, 10, 15, 20)
_HITS = [f"hit@{n}" for n in _CUTS]
_TABLE_6_1 = ("limited-1", "limited-3010", "e-tweetsense", "limited-5020-circle", "tweetsense")


def study_tags(
    folder: AnyPath,
    *,
    posts: int = 500,
    on_problem: OnProblem = refuse,
    on_progress: OnProgress | None = None,
) -> str:
    """An HTML report. The thesis's methods answer for at most `posts` of those with hidden tags."""
    if posts < 1:
        raise InputError("the number of posts must be 1 or more")
    dataset = Dataset(folder)
    experiments = Experiments(dataset, posts, on_problem, on_progress)
    report = Report(f"Recovering hashtags: {dataset.folder.resolve().name}")
    report.paragraph(
        f"{len(experiments.all):,} posts had their tags hidden. "
        "The thesis's methods are slow, so "
        f"methods are compared on an even sample of {len(experiments.sampled):,}. "
        "Each answer uses only "
        "what came before the post. hit@N, the thesis's precision at N, is the share of posts "
        "with a hidden tag among the first N."
    )
    for section in (_methods, _circles, _personal, _several, _costs, _odds, _default, _abstaining):
        section(report, experiments)
    return report.html()


def _hit(experiments: Sequence[Trial], method: str, cut: float, tags: int = 1) -> float:
    found = [
        sum(rank <= cut for rank in trial.answers[method].ranks) >= tags for trial in experiments
    ]
    return fmean(found) if found else nan


def _hits(experiments: Sequence[Trial], method: str) -> list[Cell]:
    return [method, *(_hit(experiments, method, cut) for cut in _CUTS)]


def _methods(report: Report, experiments: Experiments) -> None:
    report.section("All methods on the same posts")
    names = list(experiments.sampled[0].answers)
    rows = (
        [*_hits(experiments.sampled, name), _hit(experiments.sampled, name, np.inf)]
        for name in names
    )
    report.table(["Method", *_HITS, "Among candidates"], rows, marked={"default"})


def _circles(report: Report, experiments: Experiments) -> None:
    report.section("The size of the circle (Table 6.1)")
    rows = []
    for name in _TABLE_6_1:
        reach = experiments.rankers[name].configuration.reach
        hits = (_hit(experiments.sampled, name, cut) for cut in (1, 5, 10, 15, 20))
        rows.append(
            [name, *(reach.circle or ("all", "all")), "yes" if reach.content else "no", *hits]
        )
    header = ["Method", "By mutual friends", "By mutual followers", "By content"]
    report.table([*header, "hit@1", *_HITS[4:]], rows)
    with report.plot("Posts with a hidden tag among the first N.", "N", "hit@N") as axes:
        for name in ("default", *_TABLE_6_1):
            axes.plot(
                _CUTS, [_hit(experiments.sampled, name, cut) for cut in _CUTS], "o-", label=name
            )


def _personal(report: Report, experiments: Experiments) -> None:
    report.section("Personal against shared models (Table 6.7)")
    report.paragraph(
        f"A shared model trains on {methods.TRAINING_POSTS} earlier posts, a personal one on its "
        f"author's latest {methods.PERSONAL_POSTS}, each with up to {methods.PAIRS_A_POST:,} "
        f"candidates. An author with under {methods.FEWEST_PERSONAL_POSTS} gets the shared model."
    )
    names = ("e-tweetsense-personal", "e-tweetsense")
    report.table(["Method", *_HITS], (_hits(experiments.sampled, name) for name in names))


def _several(report: Report, experiments: Experiments) -> None:
    report.section("Several tags for one post (Appendix A)")
    several = [trial for trial in experiments.sampled if trial.tags > 1]
    report.paragraph(
        f"Of the {len(several):,} posts with two or more hidden tags, the share with two found. "
        "e-tweetsense-several follows the first tag with the ten that most often go with it."
    )
    names = ("default", "e-tweetsense", "e-tweetsense-several")
    rows: list[list[Cell]] = [
        [name, *(_hit(several, name, cut, tags=2) for cut in (2, 5, 11))] for name in names
    ]
    report.table(["Method", "In the first 2", "In the first 5", "In the first 11"], rows)


def _costs(report: Report, experiments: Experiments) -> None:
    report.section("Candidates and time (Tables 6.4 to 6.6)")
    report.paragraph(
        "A candidate is a tag for the default, and a tag on one post for the others. "
        "Time is CPU time to find, describe and rank them, without training."
    )
    rows: list[list[Cell]] = []
    for name in experiments.sampled[0].answers:
        answers = [trial.answers[name] for trial in experiments.sampled]
        sizes = [answer.candidates for answer in answers]
        time = 1_000 * fmean(answer.seconds for answer in answers)
        rows.append([name, min(sizes), max(sizes), round(fmean(sizes)), round(pstdev(sizes)), time])
    report.table(["Method", "Fewest", "Most", "Mean", "Deviation", "Milliseconds a post"], rows)


def _odds(report: Report, experiments: Experiments) -> None:
    report.section("Odds ratios (Tables 3.1, 4.1, 6.2 and B.1)")
    report.paragraph(
        "The factor by which one standard deviation of a feature multiplies the odds that a "
        "candidate is right. A feature that the data lacks has 1. An SVM has no odds, so its "
        "column holds weights."
    )
    columns = {}
    for name in (*_TABLE_6_1, "tweetsense-lda", "tweetsense-svm"):
        ranker = experiments.rankers[name]
        if ranker.shared is not None:
            values = map(float if ranker.configuration.svm else exp, ranker.shared.weights)
            columns[name] = dict(zip(ranker.configuration.reach.features, values, strict=True))
    features = CandidateScope(content=True, topics=True).features
    rows = ([feature, *(each.get(feature) for each in columns.values())] for feature in features)
    report.table(["Feature", *columns], rows)


def _default(report: Report, experiments: Experiments) -> None:
    report.section("With and without follows, and tags new to the author")
    rows: list[list[Cell]] = []
    for chosen, names in (
        (experiments.all, ("default", "default" + NO_FOLLOWS)),
        (experiments.sampled, ("default", "e-tweetsense", "e-tweetsense" + NO_FOLLOWS)),
    ):
        new = [trial for trial in chosen if trial.is_new_to_author]
        for name in filter(chosen[0].answers.__contains__, names):
            for label, some in (("any", chosen), ("new to the author", new)):
                rows.append([name, label, len(some), *(_hit(some, name, n) for n in (1, 5, 20))])
    report.table(["Method", "Tags", "Posts", "hit@1", "hit@5", "hit@20"], rows)


def _abstaining(report: Report, experiments: Experiments) -> None:
    report.section("Abstaining")
    report.paragraph("The default's first tag, for the posts where its probability reaches a bar.")
    answers = [trial.answers["default"] for trial in experiments.all]
    scores = np.array([answer.score for answer in answers])
    right = np.array([answer.ranks[:1] == [1] for answer in answers])
    rows = (
        (f"{bar:.2f}", float(kept.mean()), float(right[kept].mean()), float(scores[kept].mean()))
        for bar in (0, 0.15, 0.3, 0.5, 0.7, 0.8, 0.9)
        if (kept := scores >= bar).any()
    )
    report.table(["Bar", "Coverage", "Precision", "Mean probability"], rows)
    with report.plot(
        "Precision of the first tag, surest posts first.", "Coverage", "Precision"
    ) as axes:
        counts = np.arange(1, len(right) + 1)
        axes.plot(counts / len(right), right[np.argsort(-scores, kind="stable")].cumsum() / counts)
