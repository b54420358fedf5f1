"""The paper's configurations, by the names that `--method` takes."""

from citeworthy.grading.methods import Method

METHODS: dict[str, Method] = {}
