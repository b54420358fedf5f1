"""How a feature is declared: its name, meaning, wording and computation, in one place."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeAlias

from msgspec import Struct

Values: TypeAlias = Mapping[str, float]
Compute: TypeAlias = Callable[[Any], float]
"""Is given an `Evidence`, but an `Arrival` for "document" and a `TextEvidence` for "mentions"."""
Say: TypeAlias = Callable[[float, Values], "Phrase | None"]


class Phrase(Struct, frozen=True):
    """A value in words. `side` is 1 if they call it high and -1 if they call it low."""

    text: str
    side: int = 0


class Feature(Struct, frozen=True):
    """One number about a pair; NaN where it does not apply."""

    name: str
    subject: str
    meaning: str
    compute: Compute
    say: Say
    trend: Literal[-1, 0, 1]
    learned: bool
    portable: bool
    when: str


DECLARED: list[Feature] = []


def declare_feature(
    subject: str,
    say: Say,
    *,
    trend: Literal[-1, 0, 1] = 0,
    learned: bool = False,
    portable: bool = False,
    when: str = "",
) -> Callable[[Compute], Compute]:
    """Declare the decorated function as a feature. Its docstring is its meaning.

    `subject` is its group. Those of "document" and "mentions" rest on the text alone, and are
    worked out ahead. Those of "vocabulary" are worked out once for all of a document's targets.
    `when` names a field of `Conditions`. For a pair that fails it, the feature is skipped.
    `say` words a value for the editor, given also the pair's other values; None says nothing.
    `trend` is 1 if more can only help and -1 if it can only hurt, which keeps reasons sensible.
    `learned` features rest on judgments, so the inbox works them out afresh.
    `portable` ones mean the same in any stream, so the shipped model may use them.
    """

    def declare(compute: Compute) -> Compute:
        meaning = (compute.__doc__ or "").strip()
        name = compute.__name__
        DECLARED.append(
            Feature(name, subject, meaning, compute, say, trend, learned, portable, when)
        )
        return compute

    return declare
