"""Hashtags in the stream loop: learning from tagged posts, and tying posts to targets by tag."""

from collections.abc import Sequence
from functools import cached_property
from weakref import WeakKeyDictionary

from citeworthy.candidates.observer import Observer
from citeworthy.candidates.pairs import Arrival, Pair
from citeworthy.candidates.tags.ownership import Ownership
from citeworthy.candidates.tags.posts import Post, account, is_taggable, tags_of
from citeworthy.candidates.watchlist import Watchlist
from citeworthy.model.records import Settings, Tie
from citeworthy.pipeline.tags.index_cache import IndexCache
from citeworthy.pipeline.tags.prefilter import Prefilter
from citeworthy.pipeline.tags.recoverer import Recoverer
from citeworthy.ranking.statistics.history import History
from citeworthy.store import Store
from citeworthy.text.hashtags import identity

# An engine is made anew after each judgment at the desk, and must not load the index again.
_MEMORIES: WeakKeyDictionary[Store, IndexCache] = WeakKeyDictionary()


class TagTracker(Observer):
    """Makes a post a candidate for the targets whose own tags it bears, or would bear."""

    def __init__(
        self,
        store: Store,
        history: History,
        watchlist: Watchlist,
        settings: Settings,
    ) -> None:
        self._store = store
        self._history = history
        self._watchlist = watchlist
        self._ownership = Ownership(store.history)
        self._cues = Prefilter(store.state)
        self._has_learned = False

    @cached_property
    def _recoverer(self) -> Recoverer:
        recoverer = Recoverer(self._store, _MEMORIES.setdefault(self._store, IndexCache()))
        recoverer.learn_backlog()
        return recoverer

    def place(self, arrival: Arrival) -> None:
        """Tie a post by its written tags or, if it has none, by those it most likely lacks."""
        if tags := tags_of(arrival.document):
            self._tie(arrival, [(tag, f"#{spelling}", 1.0) for tag, spelling in tags.items()])
        elif self._cues and is_taggable(arrival.document) and not arrival.document.story:
            post = Post(arrival.document, arrival.time)
            wanting = self._cues.targets(post).difference(arrival.candidates, arrival.ties)
            if wanting := {target for target in wanting if target in self._watchlist.given}:
                guesses = (each for each in self._recoverer.recover(post) if each.is_likely)
                inferred = [(g.identity, f"#{g.spelling} (inferred)", g.score) for g in guesses]
                self._tie(arrival, inferred, wanting)

    def see(self, arrival: Arrival, pairs: Sequence[Pair]) -> None:
        """Learn from the tags that a post's author wrote, and from no others."""
        tags = tags_of(arrival.document)
        if not tags or arrival.document.no_learning:
            return
        post = Post(arrival.document, arrival.time)
        self._recoverer.learn(post, tags)
        self._has_learned = True
        named = [pair.target for pair in pairs if self._is_about(pair)]
        owned: dict[str, list[str]] = {}
        for tag, spelling in tags.items():
            self._ownership.count(tag, spelling, arrival.number, post.author, named, arrival.time)
            for target in self._ownership.owners(tag, arrival.time):
                owned.setdefault(target, []).append(tag)
        for target, own_tags in owned.items():
            # Formed stories are too many to recover tags for; they take written tags only.
            if target in self._watchlist.given:
                self._cues.learn(self._recoverer.index, post, own_tags, target)

    def learn(self, pair: Pair, hit: bool, before: bool | None) -> None:
        """Let the editor's judgments strengthen or weaken a target's claim to a tag."""
        if tags := tags_of(pair.document):
            history = self._history
            record = history.record(pair)
            usual = record.target.rate(record.usual_rate)
            cited, usual = (hit, usual) if before is None else (hit - before, 0.0)
            self._ownership.judge(pair.target, tags, cited, usual, history.now)

    def forget(self, arrival: Arrival) -> None:
        """Take a post out of the index and of its tags' counts. An edit may have changed them."""
        learned = map(identity, self._recoverer.forget(arrival.document.id))
        now = self._history.now
        for tag in dict.fromkeys([*learned, *tags_of(arrival.document)]):
            self._ownership.forget(tag, arrival.number, account(arrival.document.author), now)

    def save(self) -> None:
        """Write what has changed, and leave a ranker that readers need not train."""
        self._ownership.save()
        self._cues.save()
        if self._has_learned:
            self._recoverer.train_if_due()
            self._has_learned = False

    def _is_about(self, pair: Pair) -> bool:
        """Whether something other than a tag shows that. An entity's other ties are guesses."""
        if pair.is_named:
            return True
        return self._is_story(pair.target) and any(tie.how != "tag" for tie in pair.ties)

    def _is_story(self, target: str) -> bool:
        found = self._watchlist.get(target)
        return found is not None and found.kind == "story"

    def _tie(
        self, arrival: Arrival, tags: list[tuple[str, str, float]], among: set[str] | None = None
    ) -> None:
        strongest: dict[str, tuple[float, str]] = {}
        for tag, shown, chance in tags:
            for target, share in self._ownership.owners(tag, arrival.time).items():
                strongest[target] = max(strongest.get(target, (0, "")), (share * chance, shown))
        stated = arrival.document.story
        for target, (strength, shown) in strongest.items():
            if stated and target != stated and self._is_story(target):
                continue
            if (among is None or target in among) and self._watchlist.exists(target, arrival.time):
                arrival.tie(target, Tie("tag", strength, shown))
