"""A name to look for in texts."""

from typing import Literal, TypeAlias

from msgspec import Struct

Case: TypeAlias = Literal["any", "upper", "initial", "tag"]
"""The capitals that a text must show: all, the first, or none if it is a hashtag or handle."""
Guess: TypeAlias = Literal["variant", "form", "core", "surname", "forename", "initials", "people"]


class Name(Struct, frozen=True, gc=False):
    """One string to find. `case` says which capitals the text must show."""

    target: str
    text: str
    case: Case = "any"
    guess: Guess | Literal[""] = ""

    @property
    def weak(self) -> bool:
        """Whether it is only a guess."""
        return bool(self.guess)
