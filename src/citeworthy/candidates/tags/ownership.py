"""Which tags are a target's own: those whose posts mostly name it, or are its story's."""

from collections.abc import Iterable

from msgspec import Struct

from citeworthy.index.tables import PrivateTable, Table
from citeworthy.model.clock import BEGINNING
from citeworthy.model.storage import TALLIES, KeyValueStore
from citeworthy.model.tags import OwnTag

_FADE = 0.98
_FEWEST_POSTS = 2.9
_LEAST_SHARE = 0.5
_TARGETS_A_TAG = 8
_TAGS_A_TARGET = 50
_PRIOR_HITS = 2
_POSTS_KNOWN = 50
_ROUNDING = 1e-6


class Usage(Struct, array_like=True):
    """Fading counts of a tag's posts since it first met a target: all, and each target's.

    `latest` has the number and the targets of the last posts, newest first, to count them out by.
    """

    posts: float = 0.0
    targets: dict[str, float] = {}
    authors: list[str] = []
    latest: list[tuple[int, list[str]]] = []


class Yield(Struct, array_like=True):
    """How many of a target's judged posts with a tag were cited, and how many would be usual."""

    cited: float = 0.0
    usual: float = 0.0


class Claims(Struct, array_like=True):
    """The spellings of the tags that were lately a target's own, by identity."""

    tags: dict[str, str] = {}


class Ownership:
    """It is told only of tags that authors wrote."""

    def __init__(self, storage: KeyValueStore) -> None:
        self._usage = PrivateTable(storage, "tag usage", Usage, keep_days=180)
        self._claims = Table(storage, "tag claims", Claims, keep_days=180)
        # Among the tallies, so that it goes with them when the editor's settings change.
        self._yields = PrivateTable(storage, TALLIES, Yield, keep_days=1_500)

    def count(
        self, tag: str, spelling: str, post: int, author: str, named: list[str], now: float
    ) -> None:
        """Count a post with a tag, and the targets that it is known to be about."""
        usage = self._usage.get(tag, now)
        # One account that repeats itself cannot give a tag to a target.
        if not (named or usage.posts) or (author and author in usage.authors):
            return
        counts = {target: count * _FADE for target, count in usage.targets.items()}
        counts |= {target: counts.get(target, 0) + 1 for target in named}
        most = sorted(counts.items(), key=lambda each: (-each[1], each[0]))[:_TARGETS_A_TAG]
        latest = [(post, named[:_TARGETS_A_TAG]), *usage.latest[: _POSTS_KNOWN - 1]]
        usage = Usage(usage.posts * _FADE + 1, dict(most), [*usage.authors[-1:], author], latest)
        self._usage.put(tag, usage, now)
        for target in self.owners(tag, now):
            claims = self._claims.edit(target, now).tags
            claims[tag] = claims.pop(tag, spelling)
            if len(claims) > _TAGS_A_TARGET:
                del claims[next(iter(claims))]

    def forget(self, tag: str, post: int, author: str, now: float) -> None:
        """Count a post out again, if it is among the tag's latest."""
        usage = self._usage.get(tag, now)
        numbers = [number for number, _ in usage.latest]
        if post not in numbers:
            return
        place = numbers.index(post)
        since = [named for _, named in usage.latest[: place + 1]]
        counts = {}
        for target, count in usage.targets.items():
            if (left := _without_last(count, [target in named for named in since])) > _ROUNDING:
                counts[target] = left
            elif tag in self._claims.get(target, now).tags:
                del self._claims.edit(target, now).tags[tag]
        if not counts:
            # An entry that has expired is swept away.
            self._usage.put(tag, Usage(), BEGINNING)
            return
        posts = _without_last(usage.posts, [True] * len(since))
        authors = [each for each in usage.authors if each != author]
        latest = [each for each in usage.latest if each[0] != post]
        self._usage.put(tag, Usage(posts, counts, authors, latest), now)

    def judge(
        self, target: str, tags: Iterable[str], cited: float, usual: float, now: float
    ) -> None:
        """Count a label for a post with these tags."""
        for tag in tags:
            record = self._yields.edit(f"tag\n{target}\n{tag}", now)
            record.cited += cited
            record.usual += usual

    def owners(self, tag: str, now: float) -> dict[str, float]:
        """The targets whose own a tag is, each with the share of its posts that are about it."""
        usage, owners = self._usage.get(tag, now), {}
        for target, count in usage.targets.items():
            if count >= _FEWEST_POSTS:
                record = self._yields.get(f"tag\n{target}\n{tag}", now)
                lift = (record.cited + _PRIOR_HITS) / (record.usual + _PRIOR_HITS)
                share = min(count / (usage.posts + 1) * min(lift, 1.5), 1)
                if share >= _LEAST_SHARE:
                    owners[target] = share
        return owners

    def tags_of(self, target: str, now: float) -> list[OwnTag]:
        """A target's own tags, the most used first."""
        found = [
            OwnTag(spelling, share, round(self._usage.get(tag, now).posts))
            for tag, spelling in self._claims.get(target, now).tags.items()
            if (share := self.owners(tag, now).get(target))
        ]
        return sorted(found, key=lambda own: (-own.posts, own.tag))

    def save(self) -> None:
        """Write what has changed to the store."""
        for table in (self._usage, self._claims, self._yields):
            table.save()


def _without_last(count: float, added: list[bool]) -> float:
    """A fading count had the last of some posts never come. `added` goes back from the newest."""
    *newer, own = (each * _FADE**age for age, each in enumerate(added))
    return sum(newer) + (count - sum(newer) - own) / _FADE
