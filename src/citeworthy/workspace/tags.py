"""`Workspace.tags`. It is imported at every start, so heavy libraries are imported late."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from citeworthy.candidates.tags.ownership import Ownership
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError
from citeworthy.model.records import Document
from citeworthy.model.tags import LIKELY, POSSIBLE, OwnTag, Suggestion
from citeworthy.store import Store
from citeworthy.store.tags import StoredTags

if TYPE_CHECKING:
    from citeworthy.pipeline.tags.index_cache import IndexCache
    from citeworthy.pipeline.tags.recoverer import Recoverer
    from citeworthy.workspace import Workspace

_SHOWN_WITH_A_POST = 3
_ONE_READER = Lock()


class Tags:
    """The hashtags that a post lacks, and those that are a target's own."""

    def __init__(self, workspace: "Workspace", store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self._stored = StoredTags(store.database.connection)

    def suggest(
        self, text: str, author: str = "", *, limit: int = 5, at_least: float = POSSIBLE
    ) -> list[Suggestion]:
        """The tags that a new post lacks, best first; none if none reaches `at_least`."""
        from citeworthy.candidates.tags.posts import LONGEST_POST, Post, account
        from citeworthy.text import hashtags

        if limit < 1 or not 0 <= at_least <= 1:
            raise InputError("the limit must be 1 or more, and the probability from 0 to 1")
        if len(text) > LONGEST_POST:
            raise InputError(f"a post has at most {LONGEST_POST:,} characters, not {len(text):,}")
        try:
            (text + author).encode()
        except UnicodeEncodeError:
            raise InputError("the text and the author must be valid Unicode") from None
        if not text.strip() or not self._has_posts():
            return []
        with self._reading() as recoverer:
            now = self._store.state.position().clock.now
            author = author.strip()
            if account(author) not in recoverer.index.author_numbers:
                # X and Bluesky know an author by an id that nobody would type.
                author = self._stored.author_with_handle(author.lstrip("@")) or author
            document = Document("new", wall_clock.utc(), text, author=author)
            written = hashtags.written(document)
            found = (
                Suggestion(guess.spelling, guess.score, evidence)
                for guess, evidence in recoverer.explain(Post(document, now), at_least)
                if guess.identity not in written
            )
            return list(islice(found, min(limit, 1_000)))

    def inferred(self, documents: Iterable[str]) -> dict[str, list[Suggestion]]:
        """The likely tags of kept posts that have none, by id, from the posts before each."""
        if not self._has_posts():
            return {}
        from citeworthy.candidates.tags.posts import Post, is_taggable, tags_of

        found = {}
        with self._reading() as recoverer:
            for _, time, document in filter(None, map(self._store.documents.by_id, documents)):
                if is_taggable(document) and document.text and not tags_of(document):
                    guesses = recoverer.explain(Post(document, time), LIKELY)
                    likely = [Suggestion(g.spelling, g.score, p) for g, p in guesses if g.is_likely]
                    found[document.id] = likely[:_SHOWN_WITH_A_POST]
        return {document: tags for document, tags in found.items() if tags}

    def own(self, target: str) -> list[OwnTag]:
        """The tags through which a post becomes a candidate for a target, the most used first."""
        found = self._workspace.target(target)
        with self._store.database.reading():
            now = self._store.state.position().clock.now
            return Ownership(self._store.history).tags_of(found.id, now)

    def _has_posts(self) -> bool:
        with self._store.database.reading():
            if not self._stored.has_backlog():
                return self._stored.count() > 0
        from citeworthy.pipeline.tags.index_cache import IndexCache
        from citeworthy.pipeline.tags.recoverer import Recoverer

        with self._store.database.writing():
            Recoverer(self._store, IndexCache()).learn_backlog()
            return self._stored.count() > 0

    @contextmanager
    def _reading(self) -> Iterator["Recoverer"]:
        from citeworthy.pipeline.tags.recoverer import Recoverer

        with _ONE_READER, self._store.database.reading():
            yield Recoverer(self._store, _memory_of(self._workspace.path), trains=False)


@lru_cache(maxsize=1)
def _memory_of(path: Path) -> "IndexCache":
    """The desk opens the workspace for each page, and must not load the index each time."""
    from citeworthy.pipeline.tags.index_cache import IndexCache

    return IndexCache()
