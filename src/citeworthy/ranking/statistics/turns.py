"""What the history keeps on a story, on each post in it, and on each author of such posts."""

from math import exp, log, nan

from msgspec import Struct, field

from citeworthy.candidates.threads import Post, Thread
from citeworthy.model.records import HOUR

# Few posts are cited, so a record has to span thousands of labels.
_FADE = 0.9995


class Turn(Struct, array_like=True):
    """A post as it joined a story. The defaults describe a pair that is no such post.

    `role` is "opening", "comment", "reply", or "stray" for a reply to a post outside the story.
    `post` is its place among the story's posts, unless the story is the thread that it names.
    Only `replies` changes after arrival.
    """

    role: str = ""
    position: int = 0
    words: float = nan
    post: Post | None = None
    replies: int = 0
    earlier_replies: float = nan
    parent_words: float = nan
    pace: float = nan
    echo: float = nan
    own_echo: float = nan
    tenure: float = nan
    absence: float = nan
    since_opening: float = nan
    opening_share: float = nan

    @property
    def places(self) -> tuple[str, str, str]:
        """Ever narrower classes of post: all, those of its role, and those about as early too."""
        return ("", self.role, f"{self.role} {(self.position + 1).bit_length()}")


class Discussion(Struct, array_like=True):
    """A story so far. `echo` is its headline's similarity to that of a recent story.

    `pace` counts its posts, fading over about an hour, as of `last`.
    """

    posts: int = 0
    last: float = 0.0
    pace: float = 0.0
    echo: float = nan
    tied: Thread = field(default_factory=Thread)

    def add(self, turn: Turn, now: float) -> None:
        """Note on a post how the story stood, and count it."""
        turn.position, turn.echo = self.posts, self.echo
        turn.pace = self.pace * exp(min(self.last - now, 0.0) / HOUR)
        self.posts, self.last, self.pace = self.posts + 1, now, turn.pace + 1


class AuthorActivity(Struct, array_like=True):
    """An author's posts in all stories: how many, and when."""

    posts: int = 0
    openings: int = 0
    first: float = nan
    last: float = nan
    last_opening: float = nan

    def add(self, turn: Turn, now: float) -> None:
        """Note on a post what its author had done before, and count it."""
        turn.tenure, turn.absence = now - self.first, now - self.last
        turn.since_opening = now - self.last_opening
        turn.opening_share = self.openings / (self.posts + 1)
        if not self.posts:
            self.first = now
        if turn.role == "opening":
            self.openings, self.last_opening = self.openings + 1, now
        self.posts, self.last = self.posts + 1, now


class RecentHeadlines(Struct, array_like=True):
    """The hashed terms of the latest stories' headlines, each with who opened the story."""

    latest: list[tuple[set[int], str]] = []


class Citations(Struct, array_like=True):
    """Labels beside the hits that their places led one to expect.

    `latest` is the arrival of the newest post that was cited.
    """

    judged: float = 0.0
    cited: float = 0.0
    expected: float = 0.0
    latest: float | None = None

    def add(self, arrived: float, usual: float, hit: bool, before: bool | None) -> None:
        """Count a label. `before` is the label that it corrects, if any."""
        if before is None:
            self.judged = self.judged * _FADE + 1
            self.cited = self.cited * _FADE + hit
            self.expected = self.expected * _FADE + usual
        else:
            self.cited = min(max(self.cited + hit - before, 0.0), self.judged)
        if hit:
            self.latest = max(arrived, self.latest or arrived)
        elif self.latest == arrived and before:
            self.latest = None

    @property
    def lift(self) -> float:
        """The logarithm of hits over expected hits, drawn towards 0 while both are few."""
        return log((self.cited + 1) / (self.expected + 1))

    def since(self, time: float) -> float:
        """Seconds from the newest cited post to `time`."""
        return nan if self.latest is None else max(0.0, time - self.latest)
