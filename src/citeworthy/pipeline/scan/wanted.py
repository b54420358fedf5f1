"""What a scan looks for."""

from collections.abc import Iterable
from typing import Self

from msgspec import Struct

from citeworthy.candidates.entities.names import given_names
from citeworthy.model.names import Name
from citeworthy.model.records import Target


class Wanted(Struct, frozen=True):
    """The targets' names, and their queries by id. A target that has both needs both."""

    names: list[Name]
    queries: dict[str, str]

    @classmethod
    def of(cls, targets: Iterable[Target]) -> Self:
        """From the targets."""
        listed = list(targets)
        names = [name for target in listed for name in given_names(target)]
        return cls(names, {target.id: target.query for target in listed if target.query})
