"""What stories cost for each document: python benchmarks/stories_speed.py DATA_FOLDER

The articles of `reuters`, dealt out among twenty publishers, arrive with tweets from `congress`
between them. Only the tracker's CPU time is counted, its writes included. Taking the texts apart,
which is done once for the whole engine, is not. The stream is shown in parts, so that any growth
with the number of stories can be seen.
"""

import sys
from contextlib import closing
from itertools import islice
from pathlib import Path
from time import process_time

import tables
from msgspec.structs import replace

from citeworthy import Dataset, Document, Settings
from citeworthy.candidates.pairs import Arrival
from citeworthy.pipeline.stages import Stages
from citeworthy.store import Database, Store
from citeworthy.text.analyser import analyse

PARTS, BATCHES, ARTICLES, POSTS = 3, 25, 200, 300
PUBLISHERS = 20


def milliseconds(store: Store, context: Stages, documents: list[Document]) -> float:
    """The mean for a batch."""
    with store.database.writing():
        timed = [(each, each.time.timestamp()) for each in documents]
        arrivals = [Arrival(store.documents.add(each, time), time, each) for each, time in timed]
        for arrival, analysis in zip(arrivals, analyse(documents), strict=True):
            arrival.analysis = analysis
        started = process_time()
        context.stories.preview(arrivals)
        for arrival in arrivals:
            context.stories.place(arrival)
        context.stories.latecomers()
        context.stories.save()
        return 1_000 * (process_time() - started) / len(arrivals)


def main(data: Path) -> None:
    articles, posts = (Dataset(data / name).records(Document) for name in ("reuters", "congress"))
    tables.head("Open stories", "Targets", "CPU ms an article", "CPU ms a post")
    with closing(Database(None)) as database:
        store = Store(database)
        context = Stages(store, Settings(), 0.0)
        for _ in range(PARTS):
            an_article = a_post = 0.0
            for _ in range(BATCHES):
                batch = [
                    replace(each, source=f"paper {place % PUBLISHERS}")
                    for place, each in enumerate(islice(articles, ARTICLES))
                ]
                an_article += milliseconds(store, context, batch) / BATCHES
                batch = [replace(each, time=batch[-1].time) for each in islice(posts, POSTS)]
                a_post += milliseconds(store, context, batch) / BATCHES
            [(stories,)] = database.connection.execute("SELECT count(*) FROM open_stories")
            targets = store.targets.count()
            tables.row(f"{stories:,}", f"{targets:,}", f"{an_article:.2f}", f"{a_post:.2f}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
