"""What the tag API gives back."""

from msgspec import Struct

from citeworthy.model.records import Document

Example = tuple[bytes, bytes]
"""A stored training post: its candidates' features, and which of them were right."""

LIKELY = 0.5
"""From this probability on, a tag can be shown with a post and tie it to a target."""
POSSIBLE = 0.15
"""Below this probability, a tag is not suggested unless asked for."""


class Suggestion(Struct, frozen=True):
    """An inferred tag in its usual spelling, its probability, and an earlier post that bears it."""

    tag: str
    score: float
    evidence: Document


class OwnTag(Struct, frozen=True):
    """A tag that belongs to a target, and the `share` of its recent `posts` that are about it."""

    tag: str
    share: float
    posts: int


class Recovered(Struct, frozen=True):
    """A line of a tags run: the tags for an untagged post, best first."""

    document: str
    tags: list[str]
