"""The paper's configurations, by the names that `--method` takes."""

from functools import partial

from citeworthy.experiments.papers.stories.collaborative_filtering import (
    CollaborativeFiltering,
    Grid,
)
from citeworthy.experiments.papers.stories.forests import TREES, ForestRanker
from citeworthy.experiments.papers.stories.model_a import Likes, ModelA
from citeworthy.ranking.methods import Method

# The thesis's best settings, from its Tables 6.3 and 6.5.
B_STORIES, C_STORIES, C_NEIGHBOURS = 50, 10, 100
# Forests cost more than the default's trees, so they are fitted less often.
GROWTH = 0.25


def thesis_methods(trees: int = TREES) -> dict[str, Method]:
    """The base case, the three models and the hybrid, with forests of `trees` trees."""
    method = partial(
        Method, ForestRanker.load, partial(ForestRanker.train, trees=trees), growth=GROWTH
    )
    grids = {
        "model-b": Grid(b=(B_STORIES,)),
        "model-c": Grid(c_stories=(C_STORIES,), c_neighbours=(C_NEIGHBOURS,)),
        "model-bc": Grid(hybrid=((B_STORIES, C_NEIGHBOURS),)),
    }
    return {
        "likes": method(lambda storage, statistics: Likes()),
        "model-a": method(ModelA),
        **{
            name: method(partial(CollaborativeFiltering, grid=g, trees=trees))
            for name, g in grids.items()
        },
    }


METHODS = thesis_methods()
