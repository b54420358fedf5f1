"""Feeding files and datasets to an intake.

Targets go first and documents last, so that each document meets all that was known before it.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Sized
from pathlib import Path
from typing import Any, get_args

from citeworthy.formats.datasets import Dataset
from citeworthy.formats.fields import Columns
from citeworthy.formats.files import AnyPath, open_files
from citeworthy.formats.ordering import oldest_first
from citeworthy.formats.reading import Carried, File, Reading, plural
from citeworthy.formats.streams import LARGEST_WHOLE
from citeworthy.model.errors import OnProblem, Problem
from citeworthy.model.records import Document, Follow, Judgment, Like, Settings, Target
from citeworthy.model.results import Imported
from citeworthy.pipeline.intake import Intake, OnProgress, Reject
from citeworthy.store import Store
from citeworthy.text.dates import DateOrder

# An intake knows a record by one number, which here stands for both a file and a line.
_PLACES_IN_A_FILE = 2**40


def import_paths(
    store: Store,
    add_opml: Callable[..., Sized],
    paths: Sequence[AnyPath],
    *,
    dates: DateOrder | None,
    columns: Columns | None,
    learn_from_x: bool,
    on_problem: OnProblem,
    on_progress: OnProgress | None,
) -> Imported:
    """Import files, folders and datasets. All are recognised before anything is changed."""
    reading = Reading(on_problem, dates, columns or {}, learn_from_x)
    datasets = [Dataset(path) for path in paths if _is_dataset(path)]
    files = open_files([path for path in paths if not _is_dataset(path)], reading)
    intake = Intake(store, on_progress)
    notes = intake.report.notes
    for dataset in datasets:
        if not _adopt(store, dataset.settings):
            notes.append(
                f"{dataset.folder} has other settings than this workspace, which keeps its own"
            )
        feed_dataset(intake, dataset, on_problem)
    _feed_files(intake, files, on_problem)
    if lists := [file.source for file in files if file.holds == ("sources",)]:
        added = sum(
            len(add_opml(each.whole(LARGEST_WHOLE, on_problem), by_hand=not each.found))
            for each in lists
        )
        notes.append(f"feeds added as sources: {added:,}")
    notes += reading.notes()
    with store.database.reading():
        waiting = store.judgments.count("waiting")
    if waiting and intake.report.judgments:
        notes.append(f"judgments waiting for documents not yet here: {waiting:,}")
    return intake.report


def feed_dataset(intake: Intake, dataset: Dataset, on_problem: OnProblem) -> None:
    """Import a dataset's stream. Its answer keys are never opened."""
    targets, documents = (dataset.table(plural(kind)) for kind in (Target, Document))
    intake.add_targets(dataset.numbered(Target, on_problem), _in(targets, on_problem))
    intake.add_judgments(dataset.numbered(Judgment, on_problem))
    follows = _in(dataset.table(plural(Follow)), on_problem)
    intake.add_events(dataset.numbered(Follow, on_problem), follows)
    intake.add_documents(dataset.numbered(Document, on_problem), _in(documents, on_problem))


def _is_dataset(path: AnyPath) -> bool:
    return Path(path, "dataset.toml").exists()


def _adopt(store: Store, settings: Settings) -> bool:
    """Take a dataset's settings, unless the editor has a stream or settings of their own."""
    with store.database.writing():
        if store.state.settings() == Settings() and not store.documents.count():
            store.change_settings(settings)
        return store.state.settings().for_learning == settings.for_learning


def _feed_files(intake: Intake, files: Sequence[File], on_problem: OnProblem) -> None:
    editions = [file.edition for file in files if file.edition]
    files = [file for file in files if file.holds and not file.edition]
    for file in files:
        if file.holds == ("targets",):
            intake.add_targets(file.read(), _in(file.source.name, on_problem))
    if editions:
        # Imported late: it needs the parsers of feeds and pages.
        from citeworthy.pipeline.stories.techmeme import feed_citations, feed_stories

        feed_stories(intake, editions)
    for file in files:
        if file.holds == ("judgments",):
            reject = _in(file.source.name, on_problem)
            intake.add_judgments(intake.of_known_targets(file.read(), reject))
    streams = [file for file in files if file.holds[0] in get_args(Carried)]
    # Follows and likes first, so that files that are read in turn have them in time.
    _feed_streams(intake, sorted(streams, key=lambda file: "documents" in file.holds), on_problem)
    if editions:
        feed_citations(intake, editions)


def _feed_streams(intake: Intake, files: Sequence[File], on_problem: OnProblem) -> None:
    ties: Counter[str] = Counter()

    def reject(place: int, cause: str) -> None:
        index, line = divmod(place, _PLACES_IN_A_FILE)
        on_problem(Problem(files[index].source.name, line, cause))

    def numbered() -> Iterator[tuple[int, Any]]:
        for index, line, event in oldest_first(files):
            if isinstance(event, Follow | Like):
                ties[plural(type(event))] += 1
            yield index * _PLACES_IN_A_FILE + line, event

    if all(file.own for file in files if "documents" in file.holds):
        intake.add_documents(numbered(), reject)
    else:
        intake.add_events(numbered(), reject, loose_ids=True)
    intake.report.notes += [f"{kind} read: {count:,}" for kind, count in ties.items()]


def _in(path: object, on_problem: OnProblem) -> Reject:
    return lambda line, cause: on_problem(Problem(str(path), line, cause))
