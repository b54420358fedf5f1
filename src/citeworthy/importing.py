"""Feeding files and datasets to an intake.

Targets go first and documents last, so that each document meets all that was known before it.
"""

from collections.abc import Sequence

from citeworthy.errors import InputError, OnProblem, Problem
from citeworthy.intake import Intake, Reject
from citeworthy.records import Document, Follow, Judgment, Target
from citeworthy.sources.datasets import Dataset
from citeworthy.sources.files import RecordFile, plural


def feed_files(intake: Intake, files: Sequence[RecordFile], on_problem: OnProblem) -> None:
    """Import files of any kinds, in any order."""
    for file in files:
        if file.kind is Follow:
            raise InputError(f"{file.path} holds follows, which a workspace does not keep")
    for file in files:
        if file.kind is Target:
            intake.add_targets(file.numbered(Target, on_problem), _in(file.path, on_problem))
    for file in files:
        if file.kind is Judgment:
            judgments = file.numbered(Judgment, on_problem)
            intake.add_judgments(intake.of_known_targets(judgments, _in(file.path, on_problem)))
    for file in files:
        if file.kind is Document:
            intake.add_documents(file.numbered(Document, on_problem), _in(file.path, on_problem))


def feed_dataset(intake: Intake, dataset: Dataset, on_problem: OnProblem) -> None:
    """Import a dataset's stream. Its answer keys are never opened."""
    targets, documents = (dataset.table(plural(kind)) for kind in (Target, Document))
    intake.add_targets(dataset.numbered(Target, on_problem), _in(targets, on_problem))
    intake.add_judgments(dataset.numbered(Judgment, on_problem))
    follows = _in(dataset.table(plural(Follow)), on_problem)
    intake.add_events(dataset.numbered(Follow, on_problem), follows)
    intake.add_documents(dataset.numbered(Document, on_problem), _in(documents, on_problem))


def _in(path: object, on_problem: OnProblem) -> Reject:
    return lambda line, cause: on_problem(Problem(str(path), line, cause))
