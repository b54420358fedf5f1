"""Models B and C against their literal equations: python benchmarks/models_speed.py

Evenly spaced posts of the generated stream are worked out both ways, each with all that came
before it. The answers must agree.
"""

from time import process_time

import goals
import numpy as np
from tables import head, row
from thesis_stream import GRIDS, POSTS, Stream

from citeworthy.experiments.papers.stories.equations import Literal
from citeworthy.experiments.papers.stories.methods import B_STORIES, C_NEIGHBOURS, C_STORIES

SLICE = 40


def report(model: str) -> None:
    stream, literal, opened = Stream(model), Literal(), set()
    matrix, fast, slow = stream.matrix, 0.0, 0.0
    for number, (story, author, score, features) in enumerate(stream.posts(), 1):
        if story not in opened:
            opened.add(story)
            literal.open(story, set(stream.shingles[int(story)].tolist()))
        literal.add(story, author, score, features)
        if number % (POSTS // SLICE):
            continue
        # The stories' similarity is worked out once for all of a story's posts, so neither pays.
        for other in list(matrix.places)[: matrix.places[story]]:
            literal.shingles_sim(story, other)
        started = process_time()
        values = GRIDS[model].values(matrix, story, author)
        between = process_time()
        if model == "B":
            expected = [literal.model_b(story, author, B_STORIES)]
        else:
            expected = literal.model_c(story, author, C_STORIES, C_NEIGHBOURS)
        fast, slow = fast + between - started, slow + process_time() - between
        np.testing.assert_allclose(values, expected, rtol=1e-5)
    row(model, f"{1e3 * fast / SLICE:.2f} ms", f"{1e3 * slow / SLICE:.0f} ms")
    goals.record(f"{model} literal", slow / fast)


if __name__ == "__main__":
    head("Model", "CPU time for a post", "By the literal equations")
    for model in GRIDS:
        report(model)
