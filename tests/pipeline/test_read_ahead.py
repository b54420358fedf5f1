"""An import gives the same workspace with and without its second process."""

import random
from contextlib import closing

import pytest

from citeworthy import InputError, Judgment, Target
from citeworthy.candidates.entities.similarity import EntitySimilarity
from citeworthy.pipeline import read_ahead
from citeworthy.pipeline.intake import Intake
from citeworthy.pipeline.worker import Worker
from citeworthy.store import Store
from citeworthy.store.database import Database
from tests.support.streams import FILLER, at, doc

TARGETS = [
    Target("ada", "entity", "Ada Quill", description=" ".join(FILLER[:6])),
    Target("dam", "entity", "Sellow Barrage", description=" ".join(FILLER[6:12])),
    Target("late", "entity", "Bo Tolland", time=at(45)),
]


def documents(count=120):
    rng = random.Random(0)
    names = ["Ada Quill", "Quill", "Sellow Barrage", "Sellow", "Bo Tolland", ""]
    made = [
        doc(n, " ".join([rng.choice(names), *rng.choices(FILLER, k=25)]), title=rng.choice(FILLER))
        for n in range(count)
    ]
    # One is dated before a target begins but arrives after, and one comes twice in a batch.
    made.insert(50, doc(500, "Bo Tolland spoke.", time=at(40), title="News"))
    made.insert(62, made[61])
    return made


def imported(events, judgments=()):
    with closing(Database(None)) as database:
        intake = Intake(Store(database), batch_size=20)
        intake.add_targets(enumerate(TARGETS), pytest.fail)
        intake.add_judgments(enumerate(judgments))
        intake.add_events(enumerate(events), pytest.fail)
        return database.connection.execute("SELECT * FROM assessments").fetchall()


@pytest.fixture
def workers(monkeypatch):
    """Makes even a short import start a worker, and lists those that were started."""
    started, start = [], Worker.__init__

    def noted(worker, *arguments):
        start(worker, *arguments)
        started.append(worker)

    monkeypatch.setattr(read_ahead, "FEWEST_FOR_WORKER", 10)
    monkeypatch.setattr(read_ahead, "usable_cores", lambda: 2)
    monkeypatch.setattr(Worker, "__init__", noted)
    return started


def test_a_worker_changes_no_assessment(request, monkeypatch):
    judgments = [Judgment("ada", "70", "vital", at(90))]
    alone = imported(documents(), judgments)
    workers, compare, here = request.getfixturevalue("workers"), EntitySimilarity.compare, set()

    def noted(similarity, arrival, least):
        here.add(arrival.document.id)
        return compare(similarity, arrival, least)

    monkeypatch.setattr(EntitySimilarity, "compare", noted)
    assert imported(documents(), judgments) == alone
    assert len(alone) > 100
    assert "30" not in here
    assert {"500", "100"} <= here
    assert [worker._process.poll() is not None for worker in workers] == [True]


def test_the_import_goes_on_if_the_worker_dies(request):
    alone = imported(documents())
    workers = request.getfixturevalue("workers")

    def events():
        for place, document in enumerate(documents()):
            if place == 30:
                workers[0]._process.kill()
            yield document

    assert imported(events()) == alone


def test_what_was_read_ahead_of_a_break_is_kept(workers):
    def events():
        yield from enumerate(documents()[:45])
        raise InputError("the file breaks off")

    with closing(Database(None)) as database:
        store = Store(database)
        with pytest.raises(InputError):
            Intake(store, batch_size=20).add_events(events(), pytest.fail)
        assert (len(workers), store.documents.count()) == (1, 40)
