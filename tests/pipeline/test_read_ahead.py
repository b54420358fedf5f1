"""An import gives the same workspace with and without its second process."""

import random
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from citeworthy import InputError, Judgment, Target
from citeworthy.candidates.entities.similarity import EntitySimilarity
from citeworthy.pipeline import read_ahead
from citeworthy.pipeline.intake import Intake
from citeworthy.pipeline.worker import Worker
from citeworthy.store import Store
from citeworthy.store.database import Database
from tests.support.streams import FILLER, at, doc

pytestmark = pytest.mark.slow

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


UNGUARDED_SCRIPT = """
import pathlib, sys, threading
sys.path += [sys.argv[1], pathlib.Path("helpers")]
from citeworthy.pipeline import read_ahead
from tests.pipeline.test_read_ahead import documents, imported

print("started")
read_ahead.FEWEST_FOR_WORKER, read_ahead.usable_cores = 10, lambda: 2
halfway = threading.Event()

def events():
    yield from documents()[:80]
    halfway.set()
    threading.main_thread().join()
    yield from documents()[80:]

threading.Thread(target=lambda: print(len(imported(events())))).start()
halfway.wait(100)
"""


def test_a_script_runs_once_and_its_import_may_outlast_the_main_thread(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(UNGUARDED_SCRIPT)
    printed = subprocess.check_output(
        [sys.executable, script, Path(__file__).parents[2]], text=True
    )
    assert printed.split() == ["started", str(len(imported(documents())))]


def test_the_worker_ends_when_its_caller_is_gone():
    with closing(Worker(TARGETS, {})) as worker:
        assert len(worker.result(worker.submit(documents()[:3], compare=True))) == 3
        worker._process.stdin.close()
        assert worker._process.wait(100) == 0


def test_what_was_read_ahead_of_a_break_is_kept(workers):
    def events():
        yield from enumerate(documents()[:45])
        raise InputError("the file breaks off")

    with closing(Database(None)) as database:
        store = Store(database)
        with pytest.raises(InputError):
            Intake(store, batch_size=20).add_events(events(), pytest.fail)
        assert (len(workers), store.documents.count()) == (1, 40)
