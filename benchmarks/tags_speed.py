"""How fast tags are recovered: python benchmarks/tags_speed.py DATA_FOLDER

All of `congress` becomes the history of a workspace file. After a tenth of it, and at its end,
each post of a stretch gets its tags recovered and, if it is tagged, is then learned from.
Times are CPU time.
"""

import sys
from contextlib import closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import goals
from costs import own_peak
from tables import head, row

from citeworthy import Dataset, Document
from citeworthy.candidates.tags.posts import Post, tags_of
from citeworthy.experiments.tags import DefaultMethod, posts_of
from citeworthy.model.errors import refuse
from citeworthy.model.records import Follow
from citeworthy.pipeline.tags.index_cache import IndexCache
from citeworthy.pipeline.tags.recoverer import Recoverer
from citeworthy.store import Database, Store

POSTS = 360_818
TIMED = 3_000
BLUESKY_RATE = 55
MANY_FOLLOWS = 100_000


def timed(store: Store, method: DefaultMethod, posts: list[Post]) -> float:
    """Seconds a post, with a transaction for each second of Bluesky's stream."""
    started = process_time()
    for start in range(0, len(posts), BLUESKY_RATE):
        with store.database.writing():
            for post in posts[start : start + BLUESKY_RATE]:
                method.tags(post)
                method.see(post, tags_of(post.document))
    return (process_time() - started) / len(posts)


def main(data: Path) -> None:
    dataset = Dataset(data / "congress")
    head("Figure", "Measured")
    with TemporaryDirectory() as folder, closing(Database(Path(folder, "w.db"))) as database:
        store, stream, seconds = Store(database), posts_of(dataset, refuse, None), []
        with database.writing():
            method = DefaultMethod(store, dataset.records(Follow))
        for count in (POSTS // 10 - TIMED, POSTS - POSTS // 10 - TIMED):
            with database.writing():
                for post, tags in islice(stream, count):
                    method.see(post, tags)
                started = process_time()
                method.recoverer.train_if_due()
                training = process_time() - started
            posts = [post for post, _ in islice(stream, TIMED)]
            seconds.append(timed(store, method, posts))
        row("A post, with a tenth of the history", f"{1_000 * seconds[0]:.2f} ms")
        row("A post, with all of it", f"{1_000 * seconds[1]:.2f} ms")
        row("One training", f"{training:.1f} s")
        goals.record("tags", 1 / seconds[1])
        goals.record("tags history", seconds[1] / seconds[0])

        started = process_time()
        Recoverer(store, IndexCache()).recover(posts[-1])
        row("A first answer after a restart", f"{process_time() - started:.1f} s")
        with database.writing():
            for number in range(MANY_FOLLOWS):
                store.graph.add(Follow("eager", f"account{number}"))
        started = process_time()
        last = posts[-1].document
        method.tags(Post(Document("new", last.time, last.text, author="eager"), posts[-1].time))
        row(f"An author with {MANY_FOLLOWS:,} follows", f"{process_time() - started:.2f} s")
    goals.record("tags memory", own_peak())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
