"""Kills and full disks: python benchmarks/upkeep_faults.py [DATA_FOLDER] [--trials N] [--seed N]

Each trial forks, and does one job on a copy of a small made-up workspace until a fault ends it.
The workspace must then open and hold all that was acknowledged, once. Doing the job again must
give just what it gives without a fault. No data is read, and no real disk is filled.
"""

import argparse
import gzip
import logging
import os
import random
import resource
import shutil
import signal
import sqlite3
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import goals
from tables import head, row

sys.path.insert(0, str(Path(__file__).parents[1]))
# OpenMP's threads do not survive a fork.
os.environ["OMP_NUM_THREADS"] = "1"

from citeworthy import CiteworthyError, Workspace
from citeworthy.connectors import articles
from citeworthy.model.batching import batches
from citeworthy.model.records import DAY
from citeworthy.model.sources import SourceOptions
from citeworthy.pipeline import retention
from citeworthy.pipeline.intake import Intake
from tests.support import ROOT
from tests.support.servers import Server
from tests.support.services import item, rss
from tests.support.streams import doc, make_stream

FAULTS = ("kill at a statement", "kill at a moment", "page limit", "file size limit")
BATCH, FEEDS, ITEMS = 25, 4, 10
TO_JUDGE = [("works", str(number), "vital") for number in range(20)]
FINISHED, REFUSED = 0, 3

DOCUMENTS = "SELECT id, record FROM documents ORDER BY number"
JUDGMENTS = "SELECT target, document, grade FROM judgments ORDER BY number"
SCORES = "SELECT document, target, score, grade FROM assessments ORDER BY 1, 2"
INBOX_IS_TRUE = """
SELECT (SELECT count(*) FROM inbox) = (SELECT total(entries) / 2 FROM inbox_counts)
AND NOT EXISTS (
    SELECT 1 FROM inbox i JOIN documents d ON d.number = i.document
    JOIN judgments j ON j.document = d.id AND j.target = i.target
)
AND NOT EXISTS (SELECT 1 FROM assessments WHERE score IS NULL)
"""


@dataclass
class Job:
    """`work` tells each further number of rows that it has acknowledged, of those in `counted`."""

    prepare: Callable[[Workspace], object]
    work: Callable[[Workspace, Callable[[int], None]], object]
    counted: str = DOCUMENTS
    start: bytes = b""
    before: dict = field(default_factory=dict)
    after: dict = field(default_factory=dict)
    statements: int = 0
    seconds: float = 0.0
    size: int = 0
    log_size: int = 0


def jobs(folder: Path, feeds: str, size: int) -> dict[str, Job]:
    stream = make_stream(1, size, "ignore")
    dataset = stream.write(folder / "stream")

    def subscribe(workspace):
        workspace.watch("Ada Quill")
        for feed in range(FEEDS):
            workspace.sources.add(f"{feeds}/{feed}", options=SourceOptions(full_text=False))

    def documents(workspace):
        workspace.add([*stream.targets, *stream.documents])

    def judge(workspace, tell):
        for pair in TO_JUDGE:
            workspace.judge(*pair)
            tell(1)

    def judged_late(workspace):
        documents(workspace)
        workspace.add(stream.judgments)

    def with_chaff(workspace):
        workspace.import_files(dataset)
        workspace.add(doc(n, f"chaff {n} " * 50) for n in range(200, 400))

    def prune(workspace, tell):
        with patch("time.time", return_value=time.time() + 40 * DAY):
            workspace.upkeep.prune()

    return {
        "import": Job(lambda _: None, lambda w, tell: w.import_files(dataset, on_progress=tell)),
        "follow": Job(subscribe, lambda w, tell: w.sources.follow(once=True, on_progress=tell)),
        "judging": Job(documents, judge, JUDGMENTS),
        "retraining": Job(judged_late, lambda w, _: w.desk.refresh()),
        "migration": Job(
            lambda _: None,
            lambda w, _: w.upkeep.rebuild_if_due(),
            start=gzip.decompress((ROOT / "tests/workspaces/format-1.db.gz").read_bytes()),
        ),
        "rebuild": Job(judged_late, lambda w, _: w.upkeep.rebuild()),
        "prune": Job(with_chaff, prune),
    }


def contents(path: Path) -> dict:
    with closing(sqlite3.connect(path)) as connection:
        return {q: connection.execute(q).fetchall() for q in (DOCUMENTS, JUDGMENTS, SCORES)}


@contextmanager
def each_connection(change: Callable[[sqlite3.Connection], object]):
    connect = sqlite3.connect

    def changed(*arguments, **options):
        change(connection := connect(*arguments, **options))
        return connection

    with patch("sqlite3.connect", changed):
        yield


def perform(job: Job, path: Path, tell=lambda _: None) -> int:
    """Do the job, and tell how long the log has grown."""
    with Workspace(path) as workspace:
        job.work(workspace, tell)
        return Path(f"{path}-wal").stat().st_size


def rehearse(job: Job, path: Path) -> None:
    """Note what the job does without a fault. This also loads all that the trials need."""
    if not job.start:
        with Workspace(path) as workspace:
            job.prepare(workspace)
        job.start = path.read_bytes()
    path.write_bytes(job.start)
    job.before, statements = contents(path), count()
    with each_connection(lambda c: c.set_trace_callback(lambda _: next(statements))):
        job.log_size = perform(job, path)
    job.after, job.statements, job.size = contents(path), next(statements), path.stat().st_size


def suffer(job: Job, path: Path, fault: str, share: float, pipe: int) -> int:
    """The child's part. The fault strikes at a `share` of the job's length, or of its growth."""
    statements, last = count(), int(share * job.statements)
    pages = int(len(job.start) + share * max(0, job.size - len(job.start))) // 4096

    def change(connection):
        if fault == "kill at a statement":
            connection.set_trace_callback(
                lambda _: next(statements) == last and os.kill(os.getpid(), signal.SIGKILL)
            )
        elif fault == "page limit":
            connection.execute(f"PRAGMA max_page_count = {pages}")

    if fault == "file size limit":
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(share * job.log_size),) * 2)
    try:
        with each_connection(change):
            perform(job, path, lambda rows: os.write(pipe, b"." * rows))
    except CiteworthyError:
        return REFUSED
    except BaseException:
        traceback.print_exc()
        return 1
    return FINISHED


def trial(job: Job, path: Path, fault: str, share: float) -> bool:
    """Whether the fault struck before the job was done. Raises AssertionError for any harm."""
    path.write_bytes(job.start)
    reader, writer = os.pipe()
    if not (child := os.fork()):
        os._exit(suffer(job, path, fault, share, writer))
    os.close(writer)
    if fault == "kill at a moment":
        time.sleep(share * job.seconds)
        os.kill(child, signal.SIGKILL)
    with os.fdopen(reader, "rb") as pipe:
        acknowledged = len(pipe.read())
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (FINISHED, REFUSED, -signal.SIGKILL), f"it ended with {status}"

    with Workspace(path, create=False) as workspace:
        workspace.status()
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert not connection.execute("PRAGMA foreign_key_check").fetchall()
        assert connection.execute(INBOX_IS_TRUE).fetchone() == (1,)
        connection.execute("INSERT INTO search (search) VALUES ('integrity-check')")
    left = contents(path)
    for rows in (DOCUMENTS, JUDGMENTS):
        before, after, kept = (Counter(each[rows]) for each in (job.before, job.after, left))
        assert before & after <= kept, "something was lost"
        assert kept <= before | after, "something was doubled or made up"
    owed = job.after[job.counted][len(job.before[job.counted]) :][:acknowledged]
    assert Counter(owed) <= Counter(left[job.counted]), "something acknowledged was lost"

    started = time.monotonic()
    perform(job, path)
    job.seconds = max(job.seconds / 2, time.monotonic() - started)
    assert contents(path) == job.after, "the job ends otherwise than without the fault"
    return status != FINISHED


@contextmanager
def serving_feeds():
    """In a process of its own, since one with threads cannot fork safely."""
    server = Server()
    for feed in range(FEEDS):
        numbers = range(feed * ITEMS, (feed + 1) * ITEMS)
        server[f"/{feed}"] = rss(*(item(n, text=f"Ada Quill, part {n}. " * 90) for n in numbers))
    reader, writer = os.pipe()
    if not (child := os.fork()):
        os.close(writer)
        with server:
            os.read(reader, 1)
        os._exit(0)
    try:
        yield server.url
    finally:
        os.close(writer)
        os.waitpid(child, 0)


def main(trials: int, seed: int, size: int) -> None:
    Intake.__init__.__kwdefaults__["batch_size"] = retention._AT_ONCE = BATCH
    batches.__defaults__, articles.PAUSE = (BATCH,), 0.0
    logging.disable()
    rng, ran, struck = random.Random(seed), Counter(), Counter()
    with TemporaryDirectory() as scratch, serving_feeds() as feeds:
        by_name = jobs(Path(scratch), feeds, size)
        for name, job in by_name.items():
            started = time.monotonic()
            rehearse(job, Path(scratch, f"{name}.db"))
            job.seconds = (time.monotonic() - started) / 3
        # Seven jobs and four faults: taking each in turn meets every pair.
        for number in range(trials):
            name, fault = list(by_name)[number % len(by_name)], FAULTS[number % len(FAULTS)]
            (folder := Path(scratch, "trial")).mkdir()
            try:
                struck[name, fault] += trial(by_name[name], folder / "w.db", fault, rng.random())
            except BaseException as error:
                error.add_note(f"in trial {number} of seed {seed}: {name}, {fault}")
                raise
            ran[name, fault] += 1
            shutil.rmtree(folder)
    head("Job: trials cut short, of those run", *FAULTS)
    for name in by_name:
        row(name, *(f"{struck[key]} of {ran[key]}" for key in product([name], FAULTS)))
    print(f"\n{struck.total()} of {trials} trials were cut short, and none did harm.")
    goals.record("faults", struck.total())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?")
    parser.add_argument("--trials", type=int, default=266)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--documents", type=int, default=70)
    options = parser.parse_args()
    main(options.trials, options.seed, options.documents)
