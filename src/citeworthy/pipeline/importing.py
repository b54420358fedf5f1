"""Feeding files and datasets to an intake.

Targets go first and documents last, so that each document meets all that was known before it.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, get_args

from msgspec.structs import replace

from citeworthy.formats.datasets import Dataset
from citeworthy.formats.fields import Columns
from citeworthy.formats.files import AnyPath, open_files
from citeworthy.formats.ordering import oldest_first
from citeworthy.formats.reading import Carried, File, Numbered, Reading, ignore, plural
from citeworthy.formats.streams import LARGEST_WHOLE
from citeworthy.model.errors import OnProblem, Problem
from citeworthy.model.records import Document, Follow, Judgment, Like, Settings, Target
from citeworthy.model.results import Imported
from citeworthy.model.sources import Subscribed
from citeworthy.pipeline.ids import IdScope, JudgmentRouter, Reject
from citeworthy.pipeline.intake import Intake, OnProgress
from citeworthy.pipeline.past_issues import issues_of, record_past_issues
from citeworthy.pipeline.target_merge import TargetMerge
from citeworthy.store import Store
from citeworthy.text.dates import DateOrder

Placed: TypeAlias = Sequence[tuple[int, Any]]

# An intake knows a record by one number, which here stands for both a file and a line.
_PLACES_IN_A_FILE = 2**40


def import_paths(
    store: Store,
    import_opml: Callable[..., Subscribed],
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
        if dataset.table("editions"):
            with store.database.writing():
                record_past_issues(store, issues_of(dataset, dataset.records(Judgment, ignore)))
    _feed_files(intake, files, on_problem)
    if lists := [file.source for file in files if file.holds == ("sources",)]:
        added = 0
        for each in lists:
            listed = import_opml(each.whole(LARGEST_WHOLE, on_problem), by_hand=not each.found)
            added += len(listed.added)
            notes += [f"left out of {each.name}: {entry}" for entry in listed.left_out]
        notes.append(f"feeds added as sources: {added:,}")
    notes += reading.notes()
    with store.database.reading():
        waiting = store.judgments.count("waiting")
    if waiting and intake.report.judgments:
        notes.append(f"judgments waiting for documents not yet here: {waiting:,}")
    return intake.report


def feed_dataset(intake: Intake, dataset: Dataset, on_problem: OnProblem) -> None:
    """Import a dataset's stream. Its answer keys are never opened."""
    told = {
        kind: _in(dataset.table(plural(kind)), on_problem)
        for kind in (Target, Judgment, Follow, Document)
    }
    merge = TargetMerge(intake.store, str(dataset.folder.resolve()))
    intake.add_targets(dataset.numbered(Target, on_problem), told[Target], merge)
    with intake.store.database.reading():
        is_first = not intake.store.documents.count()
    scope = IdScope()
    router = JudgmentRouter(
        intake.store, [scope], lambda: () if is_first else _ids(dataset.numbered(Document, ignore))
    )
    judgments = _retargeted(dataset.numbered(Judgment, on_problem), merge.ids)
    intake.add_judgments(router.unambiguous(judgments, told[Judgment]))
    intake.add_events(dataset.numbered(Follow, on_problem), told[Follow])
    documents = _retargeted(dataset.numbered(Document, on_problem), merge.ids)
    intake.add_events(documents, told[Document], lambda _: scope)
    intake.add_judgments(router.held())


def feed_records(
    intake: Intake, targets: Placed, judgments: Placed, events: Placed, reject: Reject
) -> None:
    """Import a program's records, each after its place. A target replaces the stored one."""
    intake.add_targets(targets, reject)
    scope = IdScope()
    router = JudgmentRouter(intake.store, [scope], lambda: _ids(events))
    intake.add_judgments(router.unambiguous(intake.of_known_targets(judgments, reject), reject))
    intake.add_events(events, reject, lambda _: scope)
    intake.add_judgments(router.held())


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
    target_ids: dict[str, str] = {}
    for file in files:
        if file.holds == ("targets",):
            merge = TargetMerge(intake.store, file.source.origin)
            intake.add_targets(file.read(), _in(file.source.name, on_problem), merge)
            target_ids |= merge.ids
    if editions:
        # Imported late: it needs the parsers of feeds and pages.
        from citeworthy.pipeline.stories.techmeme import feed_citations, feed_stories

        feed_stories(intake, editions)
    streams = [file for file in files if file.holds[0] in get_args(Carried)]
    # Follows and likes first, so that files that are read in turn have them in time.
    streams.sort(key=lambda file: "documents" in file.holds)
    scopes = [IdScope(file.own, _folder(file)) for file in streams]
    router = JudgmentRouter(
        intake.store, scopes, lambda: (id for file in streams for id in _ids(file.preview()))
    )
    for file in files:
        if file.holds == ("judgments",):
            reject = _in(file.source.name, on_problem)
            judgments = intake.of_known_targets(_retargeted(file.read(), target_ids), reject)
            intake.add_judgments(router.unambiguous(judgments, reject, _folder(file)))
    _feed_streams(intake, streams, scopes, target_ids, on_problem)
    intake.add_judgments(router.held())
    if editions:
        feed_citations(intake, editions)


def _feed_streams(
    intake: Intake,
    files: Sequence[File],
    scopes: Sequence[IdScope],
    target_ids: Mapping[str, str],
    on_problem: OnProblem,
) -> None:
    ties: Counter[str] = Counter()

    def reject(place: int, cause: str) -> None:
        index, line = divmod(place, _PLACES_IN_A_FILE)
        on_problem(Problem(files[index].source.name, line, cause))

    def numbered() -> Iterator[tuple[int, Any]]:
        for index, line, event in oldest_first(files):
            if isinstance(event, Follow | Like):
                ties[plural(type(event))] += 1
            yield index * _PLACES_IN_A_FILE + line, event

    events = _retargeted(numbered(), target_ids)
    intake.add_events(events, reject, lambda place: scopes[place // _PLACES_IN_A_FILE])
    intake.report.notes += [f"{kind} read: {count:,}" for kind, count in ties.items()]


def _in(path: object, on_problem: OnProblem) -> Reject:
    return lambda line, cause: on_problem(Problem(str(path), line, cause))


def _ids(records: Iterable[tuple[int, Any]]) -> Iterator[str]:
    return (record.id for _, record in records if isinstance(record, Document))


def _retargeted(records: Numbered, target_ids: Mapping[str, str]) -> Numbered:
    """The records, following those targets of their import that had to take another id."""
    for place, record in records:
        if isinstance(record, Judgment) and record.target in target_ids:
            record = replace(record, target=target_ids[record.target])
        elif isinstance(record, Document) and record.story in target_ids:
            record = replace(record, story=target_ids[record.story])
        yield place, record


def _folder(file: File) -> str:
    return str(Path(file.source.name).parent)
