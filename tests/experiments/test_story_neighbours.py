"""Models B and C and their hybrid, held against the thesis's equations as they are printed."""

import random
import tracemalloc

import numpy as np
import pytest

from citeworthy.experiments.papers.stories import user_story_matrix as crowds
from citeworthy.experiments.papers.stories.collaborative_filtering import Grid
from citeworthy.experiments.papers.stories.equations import Literal
from citeworthy.experiments.papers.stories.neighbours import Cluster, shared_features
from citeworthy.experiments.papers.stories.user_story_matrix import UserStoryMatrix

GRID = Grid((1, 3, None), (1, 2, None), (1, 3, None), ((2, 2), (None, None)))


def posts(seed, size=90):
    """Overlapping stories, some with no text, and posts with zero scores and missing features."""
    rng = random.Random(seed)
    shingles = [set(rng.sample(range(25), rng.choice([0, 2, 6, 9]))) for _ in range(size)]
    for number in range(size):
        story = rng.randint(max(0, number // 8 - 3), number // 8)
        features = [rng.choice([np.nan, 0, 1, 5, 8]), rng.randrange(99), np.nan]
        score = rng.choice([0, 0, 0.25, rng.random()])
        yield str(story), shingles[story], f"u{int(rng.random() ** 2 * 12)}", score, features


def count(matrix, story, shingles, author, score, features):
    if story not in matrix.places:
        matrix.open(story, np.array(sorted(shingles), np.uint32))
    matrix.add(story, author, score, np.array(features, np.float32))


@pytest.mark.parametrize("seed", range(4))
def test_each_post_gets_what_the_equations_give(seed):
    matrix, literal, known = UserStoryMatrix(3), Literal(), 0
    for story, shingles, author, score, features in posts(seed):
        if story not in matrix.places:
            literal.open(story, shingles)
        literal.add(story, author, score, features)
        count(matrix, story, shingles, author, score, features)
        expected = np.hstack(
            [literal.model_b(story, author, k) for k in GRID.b]
            + [literal.model_c(story, author, k, n) for k in GRID.c_stories for n in (1, 3, None)]
            + [literal.hybrid(story, author, *pair) for pair in GRID.hybrid]
        )
        np.testing.assert_allclose(GRID.values(matrix, story, author), expected, rtol=1e-6)
        known += ~np.isnan(expected)
    assert (known > 10).sum() == 3 + 2 * 11


def test_a_case_worked_by_hand():
    matrix = UserStoryMatrix(1)
    for story, shingles, author, score, value in [
        ("old", {1, 2}, "u", 0.3, 0),
        ("old", {1, 2}, "v", 0.4, 0),
        ("new", {2, 3}, "v", 0.3, 10),
        ("new", {2, 3}, "v", 0.1, 20),
        ("new", {2, 3}, "w", 0.9, 50),
        ("new", {2, 3}, "u", 0.4, 99),
    ]:
        count(matrix, story, shingles, author, score, [value])
    # The stories' similarity is 1/3, and u's cosine is 0.96 with v and 0.8 with w.
    in_new = (0.96 * 0.3 + 0.8 * 0.9) / 1.76
    cluster = Cluster(matrix, "new", "u", 5)
    assert cluster.predicted_score() == pytest.approx((in_new + 0.4 / 3) / (4 / 3))
    assert cluster.borrowed_features([None]).item() == pytest.approx((14.4 + 40) / 1.76)
    assert shared_features(matrix, "new", "u", [5], [5]).item() == pytest.approx(15)


def test_a_lone_author_has_missing_values_and_not_zeros():
    matrix = UserStoryMatrix(1)
    for story in "ab":
        count(matrix, story, {1}, "u", 0.5, [1])
        assert np.isnan(GRID.values(matrix, story, "u")).all()


def test_old_stories_are_dropped_and_a_reloaded_crowd_goes_on_the_same(monkeypatch):
    monkeypatch.setattr(crowds, "MOST_STORIES", 5)
    matrix, reloaded = UserStoryMatrix(3), UserStoryMatrix(3)
    for post in posts(7):
        reloaded = UserStoryMatrix(3, [story.dump() for story in reloaded.stories])
        answers = []
        for each in (matrix, reloaded):
            count(each, *post)
            answers.append(GRID.values(each, post[0], post[2]))
        np.testing.assert_array_equal(*answers)
    assert len(matrix.stories) == 5
    assert "0" not in matrix.places


def test_a_viral_story_takes_memory_in_step_with_its_authors():
    matrix, authors = UserStoryMatrix(0), 5_000
    for story in "ab":
        for author in range(authors):
            count(matrix, story, {1}, str(author), 0.5, [])
    tracemalloc.start()
    values = GRID.values(matrix, "b", "0")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert values == pytest.approx(0.5)
    assert peak < 1_000 * authors
