"""A run on the files of TREC KBA, made by the engine that the product runs."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Literal

from citeworthy.experiments.kba import TRAINING_ENDS, load_judged, load_topics
from citeworthy.experiments.replay import HORIZON
from citeworthy.formats import loaders
from citeworthy.formats.files import AnyPath
from citeworthy.formats.readers.kba import Judged, Topic, judgment_of, run_lines
from citeworthy.formats.reading import Reading
from citeworthy.formats.streams import Input
from citeworthy.model.clock import BEGINNING
from citeworthy.model.errors import InputError, OnProblem, Problem, refuse
from citeworthy.model.profiles import Built
from citeworthy.model.records import HOUR, Document, Judgment, Settings, Target
from citeworthy.pipeline.intake import Intake, OnProgress
from citeworthy.store import Database, Store

_CHUNK_NAME = re.compile(r"\.sc(\.(xz|gz|bz2|zst))?$")


def run_kba(
    topics: AnyPath,
    chunks: Sequence[AnyPath],
    *,
    judgments: AnyPath | None = None,
    dumps: Sequence[AnyPath] = (),
    positive: Literal["useful", "vital"] = "vital",
    method: str = "default",
    team: str = "citeworthy",
    on_problem: OnProblem = refuse,
    on_progress: OnProgress | None = None,
) -> Iterator[str]:
    """The lines of a run file. `chunks` are files or folders, in any order.

    Of `judgments`, only those within each topic's training period are learned from.
    """
    # Imported late: LightGBM takes a while to load.
    from citeworthy.experiments.methods import method_named

    if not re.fullmatch(r"[\w.-]+", team):
        raise InputError(f"the team {team!r} must be one word, since it is a column of the run")
    chosen, listed = method_named(method), load_topics(topics)
    judged = load_judged(judgments, on_problem) if judgments else Judged([], None)
    files = _in_time_order(chunk_files(chunks), on_problem)
    targets = _with_profiles([topic.target for topic in listed], dumps, on_problem)
    year = judged.year or (2014 if any(topic.training_end for topic in listed) else 2013)
    header = {
        "task_id": f"kba-ccr-{year}",
        "topic_set_id": Path(topics).name.partition(".")[0],
        "corpus_id": "kba-streamcorpus",
        "team_id": team,
        "team_name": team,
        "poc_name": team,
        "poc_email": "",
        "system_id": method,
        "run_type": "automatic",
        "system_description": f"Citeworthy {version('citeworthy')}, with the method {method}",
        "system_description_short": f"Citeworthy, {method}",
    }

    def repeated_topic(_: int, cause: str) -> None:
        raise InputError(f"{topics}: {cause}")

    with closing(Database(None)) as database:
        store = Store(database)
        with database.writing():
            store.change_settings(Settings(positive=positive, form_stories=False))
        intake = Intake(store, on_progress, method=chosen, horizon=HORIZON)
        intake.add_targets(enumerate(targets), repeated_topic)
        intake.add_judgments(enumerate(training_judgments(judged, listed)))
        documents = (each for file in files for each in _sorted_documents(file, on_problem))
        # The corpus repeats items from chunk to chunk, and the first one stands.
        intake.add_documents(enumerate(documents), lambda *_: None)
        with database.reading():
            yield from run_lines(header, store.assessments.since(BEGINNING))


def training_judgments(judged: Judged, topics: Sequence[Topic]) -> Iterator[Judgment]:
    """The verdicts that a system may see."""
    usual = TRAINING_ENDS.get(judged.year or 0)
    ends = {topic.target.id: topic.training_end or usual for topic in topics}
    for row in judged.verdicts():
        if (end := ends.get(row.target)) and row.time <= end.timestamp():
            yield judgment_of(row)


def chunk_files(paths: Sequence[AnyPath]) -> list[Path]:
    """The given files, and the chunks anywhere in the given folders."""
    files: list[Path] = []
    for path in map(Path, paths):
        found = sorted(f for f in path.rglob("*") if _CHUNK_NAME.search(f.name))
        if not (found or path.is_file()):
            cause = "it holds no .sc or .sc.xz file" if path.is_dir() else "there is no such file"
            raise InputError(f"cannot read {path}: {cause}")
        files += found or [path]
    return files


def _in_time_order(files: list[Path], on_problem: OnProblem) -> list[Path]:
    """A chunk lies within one hour, so its first document places it."""
    hours = {}
    for file in files:
        for first in islice(_documents(file, on_problem), 1):
            hours[file] = first.time.timestamp() // HOUR
    return sorted(hours, key=lambda file: (hours[file], file.name))


def _sorted_documents(file: Path, on_problem: OnProblem) -> list[Document]:
    return sorted(_documents(file, on_problem), key=lambda document: document.time)


def _documents(file: Path, on_problem: OnProblem) -> Iterator[Document]:
    source = Input.of_file(file)
    head = source.head()
    if chunk := loaders.chunk(source, head, Reading(on_problem)):
        yield from (document for _, document in chunk.read())
    elif head:
        on_problem(Problem(str(file), 0, "this is no StreamCorpus chunk, or is still encrypted"))


def _with_profiles(
    targets: list[Target], dumps: Sequence[AnyPath], on_problem: OnProblem
) -> list[Target]:
    """Each target that names an article in the dump, with that article's profile."""
    if not dumps:
        return targets
    from citeworthy.connectors.wiki.lookup import from_dumps
    from citeworthy.formats.wiki.profiles import merge

    # The topics of 2012 are bare titles.
    articles = [target.url or target.id for target in targets]
    found = from_dumps(articles, dumps, None, on_problem, lambda _: None)
    return [
        merge(target, None, built.target) if isinstance(built, Built) else target
        for target, built in zip(targets, found, strict=True)
    ]
