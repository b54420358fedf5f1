"""The methods that `--method` can choose."""

from citeworthy.model.errors import NotFoundError
from citeworthy.ranking.methods import DEFAULT, RULE, Method


def method_named(name: str) -> Method:
    """The method, or NotFoundError."""
    methods = {"default": DEFAULT, "rule": RULE}
    if name not in methods:
        # Imported late: the papers' methods need scikit-learn.
        from citeworthy.experiments.papers.entities.methods import METHODS as OF_ENTITIES
        from citeworthy.experiments.papers.stories.methods import METHODS as OF_STORIES

        methods |= OF_ENTITIES | OF_STORIES
    if name not in methods:
        raise NotFoundError(f"there is no method {name!r}; choose from {', '.join(methods)}")
    return methods[name]
