"""Generated streams of the shape of the story thesis's, and its best settings of B and C."""

from collections.abc import Iterator

import numpy as np

from citeworthy.experiments.papers.stories.collaborative_filtering import Grid
from citeworthy.experiments.papers.stories.methods import B_STORIES, C_NEIGHBOURS, C_STORIES
from citeworthy.experiments.papers.stories.model_a import BORROWED
from citeworthy.experiments.papers.stories.user_story_matrix import UserStoryMatrix

GRIDS = {"B": Grid(b=(B_STORIES,)), "C": Grid(c_stories=(C_STORIES,), c_neighbours=(C_NEIGHBOURS,))}
STORIES, POSTS, LARGE, ACCOUNTS = 597, 322_000, 8_000, 300_000
VIRAL_AUTHORS = 50_000


class Stream:
    """Stories open 20 a day. Authors and shingles follow Zipf's law; half of the scores are 0."""

    def __init__(self, model: str, viral: bool = False) -> None:
        self._width = len(BORROWED) * (model == "C")
        self.matrix = UserStoryMatrix(self._width)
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

    def posts(self) -> Iterator[tuple[str, str, float, np.ndarray]]:
        """Each post's story, author, score and features, once it has joined the `matrix`."""
        features = self._random.random((1_000, self._width), np.float32)
        columns = (self.stories.tolist(), self.authors.tolist(), self.scores.tolist())
        for number, (story, author, score) in enumerate(zip(*columns, strict=True)):
            if str(story) not in self.matrix.places:
                self.matrix.open(str(story), self.shingles[story])
            post = str(story), str(author), score, features[number % len(features)]
            self.matrix.add(*post)
            yield post

    def _zipf(self, among: int, size: int, power: float) -> np.ndarray:
        reach = among ** (1 - power) - 1
        return ((1 + reach * self._random.random(size)) ** (1 / (1 - power))).astype(np.int64) - 1
