"""`Workspace.stories`. It is imported at every start, so heavy libraries are imported late."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from citeworthy.errors import InputError
from citeworthy.records import Document, Target
from citeworthy.store import Store
from citeworthy.store.copies import Copies
from citeworthy.store.stories import StoredStories
from citeworthy.stories.results import Pick, Story
from citeworthy.stories.rising import Momentum, momenta

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace


class Stories:
    """The stories, with their articles and the posts worth citing."""

    def __init__(self, workspace: "Workspace", store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self._stored = StoredStories(store.database.connection)

    def rising(self, *, limit: int = 10, picks: int = 3) -> list[Story]:
        """The open stories, formed or given: the rising ones first, then the busiest."""
        if limit < 1:
            raise InputError("the limit must be 1 or more")
        with self._store.database.reading():
            momentum = momenta(self._stored, self._store.state.position().clock.now)
            ranked = sorted(self._stored.open_targets(), key=lambda story: momentum[story].rank)
            targets = [self._store.targets.find(story) for story in ranked[:limit]]
        return [self._describe(target, momentum[target.id], picks) for target in targets]

    def get(self, story: str, *, picks: int = 5) -> Story:
        """One story, open or closed, by its id or headline. Raises NotFoundError."""
        with self._store.database.reading():
            target = self._store.targets.find(story)
            momentum = momenta(self._stored, self._store.state.position().clock.now)
        if target.kind != "story":
            raise InputError(f"{target.name!r} is an entity, not a story")
        return self._describe(target, momentum[target.id], picks)

    def copies(self, documents: Iterable[str]) -> dict[str, list[Document]]:
        """For each of these documents that has any, the other copies of it, oldest first."""
        copies = Copies(self._store.database.connection)
        with self._store.database.reading():
            return {each: others for each in documents if (others := copies.others(each))}

    def _describe(self, target: Target, momentum: Momentum, picks: int) -> Story:
        from citeworthy.stories.coverage import coverage_of

        with self._store.database.reading():
            settings = self._store.state.settings()
            is_open = self._stored.is_open(target.id)
            articles = coverage_of(target, self._stored.articles(target.id))
            posts = self._stored.count_posts(target.id)
            judged = self._stored.judged(target.id)
        cited = tuple(document for document, grade in judged if settings.is_hit(grade))
        entries = self._workspace.inbox(target.id, limit=picks) if picks and posts else []
        return Story(
            target=target,
            headline=target.name,
            is_open=is_open,
            pace=momentum.pace,
            rise=momentum.rise,
            sources=len({article.source for article in articles}),
            posts=posts,
            lead=articles[0] if articles else None,
            coverage=tuple(articles[1:]),
            picks=tuple(Pick(entry, entry.score, 0, 0, 0) for entry in entries),
            cited=cited,
        )
