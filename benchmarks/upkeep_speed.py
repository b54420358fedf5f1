"""What upkeep costs: python benchmarks/upkeep_speed.py DATA_FOLDER

Rebuilding, backups and dumps are timed on the start of `reuters`. Retention is timed on untagged
tweets from `congress`, with the machine's clock moved on by a day for each day's share of them.
"""

import sqlite3
import sys
import time
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from unittest.mock import patch

from tables import head, row

from citeworthy import Dataset, Document, Judgment, Target, Workspace
from citeworthy.model.records import DAY

ARTICLES = 2_500
DAYS, A_DAY, KEPT_DAYS = 16, 1_000, 3


def cpu(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def longest_wait(path: Path, work: Callable[[], object]) -> tuple[float, float]:
    """The work's CPU time, and the longest that another writer waited for its turn meanwhile."""
    done, waits = Event(), [0.0]

    def write() -> None:
        with Workspace(path) as other:
            while not done.wait(0.05):
                started = time.monotonic()
                other.upkeep.keep_days(KEPT_DAYS - 0.5)
                waits.append(time.monotonic() - started)

    thread = Thread(target=write)
    thread.start()
    seconds = cpu(work)
    done.set()
    thread.join()
    return seconds, max(waits)


def megabytes_used(path: Path) -> float:
    with closing(sqlite3.connect(path)) as connection:
        pages, free, size = (
            connection.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "freelist_count", "page_size")
        )
    return (pages - free) * size / 1e6


def rebuilding(data: Path, folder: Path) -> None:
    with Workspace(path := folder / "reuters.db") as workspace:
        stream = Dataset(data / "reuters")
        workspace.configure(unjudged=stream.settings.unjudged)
        records = [*stream.records(Target), *stream.records(Judgment)]
        records += islice(stream.records(Document), ARTICLES)
        imported = cpu(lambda: (workspace.add(records), workspace.desk.refresh()))
        before, documents = workspace.assessments(), workspace.status().documents
        rebuilt, wait = longest_wait(path, workspace.upkeep.rebuild)
        after = workspace.assessments()
        same = len(set(before) & set(after))
        size = f"{documents:,} documents, {megabytes_used(path):.0f} MB"
        row(f"Rebuild of {size}", f"{rebuilt:.1f} s, against {imported:.1f} s for the import")
        row("Scores equal to the import's", f"{same:,} of {max(len(before), len(after)):,}")
        row("Longest wait of another writer meanwhile", f"{wait:.2f} s")
        row("Backup", f"{cpu(lambda: workspace.upkeep.backup(folder)):.2f} s")
        row("Dump, with gzip", f"{cpu(lambda: workspace.upkeep.dump(folder)):.2f} s")


def pruning(data: Path, folder: Path) -> None:
    tweets, start, sizes = Dataset(data / "congress").records(Document), time.time(), []
    posts = (each for each in tweets if not each.tags and "#" not in each.text)
    with Workspace(path := folder / "congress.db") as workspace:
        workspace.upkeep.keep_days(KEPT_DAYS - 0.5)
        for day in range(DAYS):
            with patch("time.time", return_value=start + day * DAY):
                workspace.add(islice(posts, A_DAY))
            sizes.append(megabytes_used(path))
        documents = workspace.status().documents
        with patch("time.time", return_value=start + 2 * DAYS * DAY):
            seconds, wait = longest_wait(path, workspace.upkeep.prune)
    stream = f"{DAYS // 2} and {DAYS} days of {A_DAY:,} posts, kept for {KEPT_DAYS}"
    row(f"In use after {stream}", f"{sizes[DAYS // 2 - 1]:.1f} and {sizes[-1]:.1f} MB")
    row("Pruning", f"{documents / seconds:,.0f} documents a second")
    row("Longest wait of another writer meanwhile", f"{wait:.2f} s")


if __name__ == "__main__":
    head("Figure", "Measured")
    with TemporaryDirectory() as scratch:
        for part in (rebuilding, pruning):
            part(Path(sys.argv[1]), Path(scratch))
