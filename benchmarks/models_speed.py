"""Time Models B and C on generated streams: python benchmarks/models_speed.py

It times the collaborative filtering, which took the thesis 6 to 9 hours a setting: the stories'
likeness, and every post's new features. Each row runs in a process of its own, for its memory.
A data folder may be given, as to the other benchmarks, and is not read.
"""

import resource
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from time import process_time

import numpy as np

from citeworthy.studies.stories.crowd import Crowd
from citeworthy.studies.stories.equations import Literal
from citeworthy.studies.stories.filtering import Grid
from citeworthy.studies.stories.methods import B_STORIES, C_NEIGHBOURS, C_STORIES
from citeworthy.studies.stories.model_a import BORROWED

GRIDS = {"B": Grid(b=(B_STORIES,)), "C": Grid(c_stories=(C_STORIES,), c_neighbours=(C_NEIGHBOURS,))}
STORIES, POSTS, LARGE, ACCOUNTS = 597, 322_000, 8_000, 300_000
VIRAL_AUTHORS = 50_000
SLICE = 40
MOST_MEGABYTES, SPEEDUP = 2_000, 100


class Stream:
    """Stories open 20 a day. Authors and shingles follow Zipf's law; half of the scores are 0."""

    def __init__(self, viral: bool) -> None:
        self._random = random = np.random.default_rng(0)
        if viral:
            sizes = np.array([500] * 20 + [VIRAL_AUTHORS])
        else:
            shares = random.lognormal(0, 0.9, STORIES - 4)
            sizes = random.multinomial(POSTS - 4 * LARGE, shares / shares.sum())
            sizes = random.permutation([*sizes, *[LARGE] * 4])
        stories = np.repeat(np.arange(len(sizes)), sizes)
        authors = self._zipf(ACCOUNTS, len(stories), 0.8)
        if viral:
            authors[-VIRAL_AUTHORS:] = random.permutation(VIRAL_AUTHORS)
        order = np.argsort(stories * 1.2 + random.exponential(4, len(stories)))
        self.stories, self.authors = stories[order], authors[order]
        self.shingles = [np.unique(self._zipf(5_000_000, 7_000, 0.9).astype("u4")) for _ in sizes]
        self.scores = random.integers(-256, 257, len(stories)).clip(0) / 256

    def posts(self, model: str) -> Iterator[tuple[str, str, float, np.ndarray]]:
        features = self._random.random((1_000, len(BORROWED) * (model == "C")), np.float32)
        columns = (self.stories.tolist(), self.authors.tolist(), self.scores.tolist())
        for number, (story, author, score) in enumerate(zip(*columns, strict=True)):
            yield str(story), str(author), score, features[number % len(features)]

    def _zipf(self, among: int, size: int, power: float) -> np.ndarray:
        reach = among ** (1 - power) - 1
        return ((1 + reach * self._random.random(size)) ** (1 / (1 - power))).astype(np.int64) - 1


def whole(model: str, viral: bool) -> str:
    """Every post of a stream."""
    stream, crowd = Stream(viral), Crowd(len(BORROWED) * (model == "C"))
    started = process_time()
    for story, author, score, features in stream.posts(model):
        if story not in crowd.places:
            crowd.open(story, stream.shingles[int(story)])
        crowd.add(story, author, score, features)
        GRIDS[model].values(crowd, story, author)
    seconds = process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    shape = f"{len(stream.stories):,} posts, {len(crowd.numbers):,} authors"
    name = f"{'one viral story' if viral else f'{STORIES} stories'}: {shape}"
    result = f"{seconds:.0f} s, {megabytes:.0f} MB"
    return (
        f"| {model}, {name} | {result} | {MOST_MEGABYTES} MB | {megabytes / MOST_MEGABYTES:.2f} |"
    )


def against_literal(model: str) -> str:
    """Evenly spaced posts, each with all that came before it. The answers must agree."""
    stream, crowd, literal = Stream(False), Crowd(len(BORROWED) * (model == "C")), Literal()
    fast = slow = 0.0
    for number, (story, author, score, features) in enumerate(stream.posts(model), 1):
        if story not in crowd.places:
            crowd.open(story, stream.shingles[int(story)])
            literal.open(story, set(stream.shingles[int(story)].tolist()))
        crowd.add(story, author, score, features)
        literal.add(story, author, score, features)
        if number % (POSTS // SLICE):
            continue
        # The stories' likeness is worked out once for all of a story's posts, so neither pays.
        for other in list(crowd.places)[: crowd.places[story]]:
            literal.shingles_sim(story, other)
        started = process_time()
        values = GRIDS[model].values(crowd, story, author)
        between = process_time()
        if model == "B":
            expected = [literal.model_b(story, author, B_STORIES)]
        else:
            expected = literal.model_c(story, author, C_STORIES, C_NEIGHBOURS)
        fast, slow = fast + between - started, slow + process_time() - between
        np.testing.assert_allclose(values, expected, rtol=1e-5)
    result = f"{1e3 * fast / SLICE:.2f} ms against {1e3 * slow / SLICE:.0f} ms a post"
    name, ratio = f"{model} against the literal equations, {SLICE} posts", slow / fast
    return f"| {name} | {result}: {ratio:.0f} times | {SPEEDUP} times | {ratio / SPEEDUP:.2f} |"


if __name__ == "__main__":
    print("| Case | CPU time, peak memory | Goal | Ratio |\n|---|---|---|---|")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for model in GRIDS:
            for job in ((whole, model, False), (whole, model, True), (against_literal, model)):
                print(pool.submit(*job).result(), flush=True)
