"""`study entities`: the paper's twenty runs beside name matching and the default."""

import re
from collections import deque
from collections.abc import Callable

import numpy as np

from citeworthy.experiments.grades import Marked, mark
from citeworthy.experiments.papers.entities.classifiers import SCHEMES
from citeworthy.experiments.papers.entities.language_models import POLICIES
from citeworthy.experiments.papers.entities.methods import CONFIGURATIONS
from citeworthy.experiments.papers.entities.recording import Recording
from citeworthy.experiments.papers.report import Cell, Report
from citeworthy.experiments.replay import replay
from citeworthy.formats.datasets import Dataset
from citeworthy.model.errors import InputError, OnProblem, refuse
from citeworthy.model.records import Assessment, Document, Judgment, Target
from citeworthy.pipeline.intake import OnProgress

DEFAULT, NAME_MATCHING = "default", "name matching"


def run_all(
    dataset: Dataset,
    on_problem: OnProblem = refuse,
    on_progress: OnProgress | None = None,
    on_run: Callable[[str], None] = lambda name: None,
) -> dict[str, Marked]:
    """Each method's answers beside the truth."""
    if not any(target.kind == "entity" for target in dataset.records(Target, lambda _: None)):
        raise InputError(f"{dataset.folder} has no entities among its targets")
    recording = Recording()
    deque(
        replay(
            dataset.folder, method=recording.method, on_problem=on_problem, on_progress=on_progress
        ),
        0,
    )
    hit = dataset.settings.positive
    matched = (Assessment(m.target, m.document, 1.0, hit) for m in recording.matches)
    runs = {NAME_MATCHING: mark(dataset, matched)}
    for name, configuration in CONFIGURATIONS.items():
        on_run(name)
        runs[name] = mark(dataset, recording.run(*configuration, dataset.settings))
    on_run(DEFAULT)
    return {DEFAULT: mark(dataset, replay(dataset.folder, on_progress=on_progress))} | runs


def report(dataset: Dataset, runs: dict[str, Marked]) -> str:
    """The HTML page."""
    measures = {name: run.measures() for name, run in runs.items()}
    best = max(CONFIGURATIONS, key=lambda name: measures[name]["ap"])
    page = Report(f"Entities: {dataset.folder.resolve().name}")
    page.paragraph(
        f"Bouvier and Bellot's twenty runs (TREC KBA 2013) on {measures[DEFAULT]['positives']:,} "
        f"hits from {dataset.test_from:%Y-%m-%d} on. Every method reads the stream in time order. "
        f"The best of the twenty by average precision is {best}, at {measures[best]['ap']:.3f}; "
        f"the default reaches {measures[DEFAULT]['ap']:.3f}."
    )
    page.section("All runs")
    page.paragraph(
        "The paper's runs grade by the likeliest class. It reports F1 at the best cutoff in "
        "hindsight, which is max_f1 here. A hit that was never a candidate counts as missed."
    )
    columns = [name for name in measures[DEFAULT] if name != "positives"]
    rows: list[list[Cell]] = [[name, *map(each.get, columns)] for name, each in measures.items()]
    page.table(["Method", *columns], rows, marked=(DEFAULT, best))

    page.section("Average precision by update policy and classifier")
    named = {configuration: name for name, configuration in CONFIGURATIONS.items()}
    page.table(
        ["Dynamic model", *SCHEMES],
        (
            [label, *(measures[named[scheme, policy]]["ap"] for scheme in SCHEMES)]
            for label, policy in POLICIES.items()
        ),
    )

    page.section("Precision and recall")
    curves = {n: (np.nan_to_num(run.scores, nan=-np.inf), run.hits) for n, run in runs.items()}
    page.precision_recall(
        "The default, the best of the twenty, and name matching.",
        {name: curves[name] for name in (DEFAULT, best, NAME_MATCHING)},
    )
    for label, policy in POLICIES.items():
        page.precision_recall(
            f"The four classifiers, with the update policy {label}.",
            {scheme: curves[named[scheme, policy]] for scheme in SCHEMES},
        )

    page.section("Recall of the candidates")
    page.table(
        ["A candidate holds", "Share of the hits"],
        [
            ["a name as it is spelt, in any letter case", literal_recall(dataset)],
            ["a name, blind to separators and accents", measures[best]["candidate_recall"]],
            [
                "those, a guessed name, or no name (the default)",
                measures[DEFAULT]["candidate_recall"],
            ],
        ],
    )
    return page.html()


def literal_recall(dataset: Dataset) -> float:
    """The share of the hits that hold one of the target's names with its own separators."""
    targets = {target.id: target for target in dataset.records(Target)}
    tested = {d.id: d for d in dataset.records(Document) if d.time >= dataset.test_from}
    grades = {(j.target, j.document): j.grade for j in dataset.records(Judgment)}
    hits = [p for p, grade in grades.items() if p[1] in tested and dataset.settings.is_hit(grade)]

    def is_found(target: Target | None, document: Document) -> bool:
        if target is None or (target.time and target.time > document.time):
            return False
        names = (*target.names, *target.variants)
        pattern = "|".join(r"\s+".join(map(re.escape, name.split())) for name in names)
        text = f"{document.title}\0{document.text}"
        return re.search(rf"(?i)(?<!\w)(?:{pattern})(?!\w)", text) is not None

    return sum(is_found(targets.get(t), tested[d]) for t, d in hits) / len(hits)
