"""Restarting and the desk as the store grows: python benchmarks/large_store.py DATA_FOLDER

The engine grades a slice of `reuters`; SQL then repeats those rows under new ids, and adds short
documents that matched nothing. A fifth of the pairs are judged, the best first.
"""

import asyncio
import re
import sqlite3
import sys
import time
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import goals
import httpx
from costs import cost_of
from tables import head, row

from citeworthy import Dataset, Document, Target, Workspace
from citeworthy.store.inbox_membership import InboxMembership
from citeworthy.web.app import create_app

SEED_DOCUMENTS = 2_500
DESK, RESTART, LARGE = 10_000, 100_000, 1_000_000
ROUNDS, STARTS = 15, 5


def build(path: Path, seed: Path, documents: int) -> Path:
    """A workspace of this size, made from the seed's rows."""
    assessments = documents // 10
    with closing(sqlite3.connect(seed)) as source, closing(sqlite3.connect(path)) as db:
        source.backup(db)
        db.execute("PRAGMA synchronous = OFF")
        db.execute("PRAGMA cache_size = -200000")
        [step] = db.execute("SELECT max(number) FROM documents").fetchone()
        columns = [column[1] for column in db.execute("PRAGMA table_info(assessments)")][3:]
        shift = 0
        while (missing := assessments - _count(db, "assessments")) > 0:
            shift += step
            db.execute(
                "INSERT INTO documents (number, id, arrival, dated, record)"
                " SELECT number + ?1, id || '+' || ?1, arrival, dated,"
                " json_set(record, '$.id', id || '+' || ?1) FROM documents"
                " WHERE number IN (SELECT document FROM assessments WHERE document <= ?2)",
                (shift, step),
            )
            db.execute(
                f"INSERT INTO assessments (target, document, {', '.join(columns)})"
                f" SELECT target, document + ?, {', '.join(columns)} FROM assessments"
                " WHERE document <= ? LIMIT ?",
                (shift, step, missing),
            )
        db.execute(
            "DELETE FROM assessments WHERE number NOT IN (SELECT number FROM assessments LIMIT ?)",
            (assessments,),
        )
        db.execute(
            """
            WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
            INSERT INTO documents (id, arrival, dated, record) SELECT 'other ' || i, 0, 0,
                json_object('id', 'other ' || i, 'time', '1987-01-01T00:00:00Z', 'text', 'A post.')
            FROM n
            """,
            (documents - _count(db, "documents"),),
        )
        db.execute(
            "INSERT INTO judgments (target, document, grade, made, due, stage)"
            " SELECT target, id, 'useful', a.number, a.number, 'learned' FROM assessments a"
            " JOIN documents d ON d.number = a.document ORDER BY score DESC LIMIT ?",
            (assessments // 5,),
        )
        db.execute(
            "INSERT INTO judgment_events (id, target, document, grade, made, due)"
            " SELECT number, target, document, grade, made, due FROM judgments"
            " WHERE number NOT IN (SELECT id FROM judgment_events)"
        )
        InboxMembership(db).admit(0)
        db.commit()
    return path


def _count(db: sqlite3.Connection, table: str) -> int:
    return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


async def desk_times(path: Path) -> dict[str, float]:
    """Median milliseconds of CPU for each request of an editor's round."""
    times: dict[str, list[float]] = {}

    async def ask(name: str, method: str, address: str, values: object = None) -> str:
        start = time.process_time()
        reply = (await desk.request(method, address, json=values)).raise_for_status()
        times.setdefault(name, []).append(1000 * (time.process_time() - start))
        return reply.text

    for _ in range(STARTS):
        desk = httpx.AsyncClient(
            transport=httpx.ASGITransport(create_app(path)), base_url="http://localhost"
        )
        await desk.get("/watching")
        page = await ask("Inbox page, nothing cached", "GET", "/")
    for _ in range(ROUNDS):
        target, document = re.search(r'data-target="(.*?)" data-document="(.*?)"', page).groups()
        values = {"target": target, "document": document, "grade": "vital"}
        await ask("A judgment", "POST", "/api/judgments", values)
        page = await ask("Inbox page after a judgment", "GET", "/")
        await ask("Inbox page again", "GET", "/")
    return {name: median(values) for name, values in times.items()}


def restart(path: Path, number: int) -> float:
    """The time of a new process that imports one more document."""
    one = path.with_suffix(".jsonl")
    one.write_text(f'{{"id": "new {number}", "time": "1987-03-09", "text": "OPEC met"}}')
    return cost_of("import", one, "--db", path).seconds


def report_starts(small: Path, large: Path) -> None:
    turns = [(restart(small, number), restart(large, number)) for number in range(STARTS)]
    before, after = map(median, zip(*turns, strict=True))
    head("Whole process", f"{RESTART:,} documents", f"{LARGE:,}")
    row("`import` of one document", f"{before:.2f} s", f"{after:.2f} s")
    goals.record("restart", after / before)
    for command in (["--help"], ["status", "--db", large]):
        seconds = median(cost_of(*command).seconds for _ in range(STARTS))
        row(f"`{command[0]}`", "", f"{seconds:.2f} s")
        goals.record("at once", seconds)


def report_desk(small: Path, large: Path) -> None:
    before, after = (asyncio.run(desk_times(path)) for path in (small, large))
    head("CPU time of a request", f"{DESK:,} documents", f"{LARGE:,}")
    for name in before:
        row(name, f"{before[name]:.1f} ms", f"{after[name]:.1f} ms")
        goals.record("judgment" if name == "A judgment" else "inbox", after[name] / before[name])


def main(data: Path) -> None:
    dataset = Dataset(data / "reuters")
    with TemporaryDirectory() as scratch:
        with Workspace(seed := Path(scratch, "seed.db")) as workspace:
            workspace.add(
                [*dataset.records(Target), *islice(dataset.records(Document), SEED_DOCUMENTS)]
            )
        stores = {n: build(Path(scratch, f"{n}.db"), seed, n) for n in (DESK, RESTART, LARGE)}
        report_starts(stores[RESTART], stores[LARGE])
        report_desk(stores[DESK], stores[LARGE])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
