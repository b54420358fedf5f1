"""Models B and C on whole generated streams: python benchmarks/models_memory.py

It runs the collaborative filtering, which took the thesis 6 to 9 hours a setting: the stories'
likeness, and every post's new features. Each row has a process of its own, for its memory.
"""

from concurrent.futures import ProcessPoolExecutor
from time import process_time

import goals
from costs import own_peak
from tables import head, row
from thesis_stream import GRIDS, Stream


def report(model: str, viral: bool) -> None:
    stream, started = Stream(model, viral), process_time()
    for story, author, _, _ in stream.posts():
        GRIDS[model].values(stream.matrix, story, author)
    sizes = (len(stream.matrix.places), len(stream.stories), len(stream.matrix.numbers))
    spent = (f"{process_time() - started:.0f} s", f"{own_peak():.0f} MB")
    row(model + ", one story viral" * viral, *(f"{size:,}" for size in sizes), *spent)
    goals.record("viral memory" if viral else "thesis memory", own_peak())


if __name__ == "__main__":
    head("Model", "Stories", "Posts", "Authors", "CPU time", "Peak memory")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for viral in (False, True):
            for model in GRIDS:
                pool.submit(report, model, viral).result()
