"""What stories cost for each document: python benchmarks/stories_speed.py DATA_FOLDER

The articles of `reuters`, dealt out among twenty publishers, arrive with tweets from `congress`
between them. Only the tracker's CPU time is counted, its writes included. The stream is shown in
parts, so that any growth with the number of stories can be seen.
"""

import sys
from contextlib import closing
from itertools import islice
from pathlib import Path
from time import process_time

from msgspec.structs import replace

from citeworthy import Dataset, Document, Settings
from citeworthy.context import Context
from citeworthy.history.pairs import Arrival
from citeworthy.store import Database, Store

PARTS, BATCHES, ARTICLES, POSTS = 5, 15, 200, 300
PUBLISHERS = 20
GOALS = {"article": 1.0, "post": 0.5}


def milliseconds(store: Store, context: Context, documents: list[Document]) -> float:
    """The mean for a batch."""
    with store.database.writing():
        timed = [(each, each.time.timestamp()) for each in documents]
        arrivals = [Arrival(store.documents.add(each, time), time, each) for each, time in timed]
        started = process_time()
        for arrival in arrivals:
            context.stories.place(arrival)
        context.stories.latecomers()
        context.stories.save()
        return 1_000 * (process_time() - started) / len(arrivals)


def main(data: Path) -> None:
    articles, posts = (Dataset(data / name).records(Document) for name in ("reuters", "congress"))
    print("| Open stories | Targets | Each | CPU ms | Goal | Ratio |\n|---|---|---|---|---|---|")
    with closing(Database(None)) as database:
        store = Store(database)
        context = Context(store, Settings(), 0.0)
        for _ in range(PARTS):
            costs = dict.fromkeys(GOALS, 0.0)
            for _ in range(BATCHES):
                batch = [
                    replace(each, source=f"paper {place % PUBLISHERS}")
                    for place, each in enumerate(islice(articles, ARTICLES))
                ]
                costs["article"] += milliseconds(store, context, batch) / BATCHES
                batch = [replace(each, time=batch[-1].time) for each in islice(posts, POSTS)]
                costs["post"] += milliseconds(store, context, batch) / BATCHES
            [(stories,)] = database.connection.execute("SELECT count(*) FROM open_stories")
            for each, cost in costs.items():
                print(
                    f"| {stories:,} | {store.targets.count():,} | {each} | {cost:.2f}"
                    f" | {GOALS[each]} | {cost / GOALS[each]:.2f} |"
                )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
