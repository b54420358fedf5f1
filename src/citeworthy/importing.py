"""Feeding files and datasets to an intake.

Targets go first and documents last, so that each document meets all that was known before it.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from citeworthy.errors import InputError, OnProblem, Problem
from citeworthy.intake import Intake, OnProgress, Reject
from citeworthy.live.facade import Sources
from citeworthy.records import Document, Follow, Judgment, Settings, Target
from citeworthy.results import Imported
from citeworthy.sources.datasets import Dataset
from citeworthy.sources.files import AnyPath, RecordFile, plural
from citeworthy.sources.times import DateOrder
from citeworthy.store import Store


def import_paths(
    store: Store,
    sources: Sources,
    paths: Sequence[AnyPath],
    *,
    dates: DateOrder | None,
    columns: Mapping[str, str] | None,
    learn_from_x: bool,
    on_problem: OnProblem,
    on_progress: OnProgress | None,
) -> Imported:
    """Import files and datasets. All are recognised before anything is changed."""
    datasets = [Dataset(path) for path in paths if Path(path).is_dir()]
    files = [RecordFile(path, dates=dates) for path in paths if not Path(path).is_dir()]
    intake = Intake(store, on_progress)
    for dataset in datasets:
        if not _adopt(store, dataset.settings):
            intake.report.notes.append(
                f"{dataset.folder} has other settings than this workspace, which keeps its own"
            )
        feed_dataset(intake, dataset, on_problem)
    feed_files(intake, files, on_problem)
    with store.database.reading():
        waiting = store.judgments.count("waiting")
    if waiting and intake.report.judgments:
        intake.report.notes.append(f"judgments waiting for documents not yet here: {waiting:,}")
    return intake.report


def _adopt(store: Store, settings: Settings) -> bool:
    """Take a dataset's settings, unless the editor has a stream or settings of their own."""
    with store.database.writing():
        if store.state.settings() == Settings() and not store.documents.count():
            store.change_settings(settings)
        return store.state.settings().for_learning == settings.for_learning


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
