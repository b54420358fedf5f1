"""The desk's cost as the store grows a hundredfold, and while it reads and retrains.

Usage: python benchmarks/desk_scale.py DATA_FOLDER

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

import httpx

from citeworthy import Dataset, Document, Target, Workspace
from citeworthy.web.app import create_app

SEED_DOCUMENTS = 2_500
ROUNDS = 15


def build(path: Path, seed: Path, documents: int, assessments: int) -> None:
    """A workspace of this size, made from the seed's rows."""
    with closing(sqlite3.connect(seed)) as source, closing(sqlite3.connect(path)) as db:
        source.backup(db)
        db.execute("PRAGMA synchronous = OFF")
        db.execute("PRAGMA cache_size = -200000")
        [step] = db.execute("SELECT max(number) FROM documents").fetchone()
        columns = [row[1] for row in db.execute("PRAGMA table_info(assessments)")][3:]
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
        db.commit()


def _count(db: sqlite3.Connection, table: str) -> int:
    return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


async def measure(path: Path) -> dict[str, float]:
    """Median milliseconds of CPU for each request of an editor's round."""
    times: dict[str, list[float]] = {}

    async def ask(name: str, method: str, address: str, values: object = None) -> str:
        start = time.process_time()
        reply = (await desk.request(method, address, json=values)).raise_for_status()
        times.setdefault(name, []).append(1000 * (time.process_time() - start))
        return reply.text

    for _ in range(5):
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


def main(data: Path) -> None:
    """Print the table."""
    dataset = Dataset(data / "reuters")
    with TemporaryDirectory() as scratch:
        seed = Path(scratch, "seed.db")
        with Workspace(seed) as workspace:
            workspace.configure(form_stories=False)
            workspace.add(
                [*dataset.records(Target), *islice(dataset.records(Document), SEED_DOCUMENTS)]
            )
        sizes = []
        for documents in (10_000, 1_000_000):
            build(path := Path(scratch, f"{documents}.db"), seed, documents, documents // 10)
            sizes.append(asyncio.run(measure(path)))
    print("| CPU time | 10,000 documents | 1,000,000 | Ratio | Goal |\n|---|---|---|---|---|")
    for name, small in sizes[0].items():
        large = sizes[1][name]
        print(f"| {name} | {small:.1f} ms | {large:.1f} ms | {large / small:.2f} | 2 at most |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
