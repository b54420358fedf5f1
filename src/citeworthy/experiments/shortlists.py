"""Replay for the task of shortlists, and its measures."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from citeworthy.experiments.replay import HORIZON, temporary_store
from citeworthy.formats.datasets import Dataset
from citeworthy.formats.files import AnyPath
from citeworthy.model.batching import BATCH_SIZE
from citeworthy.model.editions import PastIssue
from citeworthy.model.errors import InputError, OnProblem, Problem, refuse
from citeworthy.model.records import Document, Follow, Judgment, Record, Target
from citeworthy.pipeline.intake import Intake, OnProgress
from citeworthy.pipeline.past_issues import issues_of, record_past_issues
from citeworthy.store.editions import Contents

LENGTH = 10


class ShortlistAnswer(Record, frozen=True):
    """The lead of each item, best first. `deadline` is spelled as the dataset spells it."""

    deadline: str
    documents: list[str]


def replay_shortlists(
    folder: AnyPath,
    *,
    batch_size: int = BATCH_SIZE,
    on_problem: OnProblem = refuse,
    on_progress: OnProgress | None = None,
) -> Iterator[ShortlistAnswer]:
    """The shortlist at each deadline from the dataset's `test_from` on.

    The stream is read up to a deadline, the shortlist is made, and only then is that edition
    recorded, with what it cited.
    """
    # Imported late: NumPy takes a while to load.
    from citeworthy.workspace.editions.items import ItemBuilder
    from citeworthy.workspace.editions.periods import next_period
    from citeworthy.workspace.editions.ranking import Ranker

    dataset = Dataset(folder)
    deadlines = dataset.deadlines()
    if not deadlines:
        raise InputError(f"{dataset.folder} has no editions.jsonl with deadlines")
    with temporary_store(dataset) as store:
        intake = Intake(store, on_progress, horizon=HORIZON, batch_size=batch_size)
        ranker = Ranker(store)
        for issue in read_up_to_each(intake, dataset, on_problem):
            if issue.deadline >= dataset.test_from:
                with store.database.writing():
                    ranker.learn(ranker.unlearned())
                    period = next_period(store, Contents(until=issue.deadline.timestamp()))
                    ranking, builder = ranker.rank(period), ItemBuilder(store)
                    best = map(ranking.item, range(min(LENGTH, len(ranking.groups()))))
                    leads = [builder.lead(item).id for item in best]
                yield ShortlistAnswer(deadlines[issue.deadline], leads)
            with store.database.writing():
                record_past_issues(store, [issue])


def read_up_to_each(intake: Intake, dataset: Dataset, on_problem: OnProblem) -> Iterator[PastIssue]:
    """Each issue, once the documents before its deadline have been read, and no others."""

    def reject_in(table: str) -> Callable[[int, str], None]:
        return lambda line, cause: on_problem(Problem(str(dataset.table(table)), line, cause))

    judgments = list(dataset.numbered(Judgment, on_problem))
    intake.add_targets(dataset.numbered(Target, on_problem), reject_in("targets"))
    intake.add_judgments(judgments)
    intake.add_events(dataset.numbered(Follow, on_problem), reject_in("follows"))
    documents = dataset.numbered(Document, on_problem)
    following = next(documents, None)

    def before(deadline: datetime) -> Iterator[tuple[int, Document]]:
        nonlocal following
        while following and following[1].time < deadline:
            yield following
            following = next(documents, None)

    for issue in issues_of(dataset, (judgment for _, judgment in judgments)):
        intake.add_documents(before(issue.deadline), reject_in("documents"))
        yield issue


def measure_shortlists(dataset: Dataset, run: Iterable[ShortlistAnswer]) -> dict[str, float]:
    """Of the threads that each edition cited, the share that its shortlist had."""
    documents = {d.id: (d.thread or d.story or d.id, d.time) for d in dataset.records(Document)}
    lists = {answer.deadline: answer.documents[:LENGTH] for answer in run}
    deadlines = dataset.deadlines()
    times = list(deadlines)
    cited: defaultdict[datetime, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for judgment in dataset.records(Judgment):
        if times and judgment.time and judgment.document in documents:
            deadline = times[max(bisect_left(times, judgment.time) - 1, 0)]
            thread, time = documents[judgment.document]
            if time < deadline >= dataset.test_from:
                cited[deadline][thread].add(judgment.document)
    total = sum(map(len, cited.values()))
    if not total:
        raise InputError(f"no edition of {dataset.folder} cites anything from test_from on")
    found: Counter[str] = Counter()
    for deadline, threads in cited.items():
        for rank, lead in enumerate(lists.get(deadlines[deadline], []), 1):
            if lead not in documents or documents[lead][1] >= deadline:
                raise InputError(f"{lead!r} is no document from before {deadlines[deadline]}")
            if posts := threads.pop(documents[lead][0], None):
                found.update(
                    {"recall@5": rank <= 5, "recall@10": 1, "right_post@10": lead in posts}
                )
    measures = ("recall@5", "recall@10", "right_post@10")
    return {"items": total, **{name: found[name] / total for name in measures}}
