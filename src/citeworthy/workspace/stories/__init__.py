"""`Workspace.stories`. It is imported at every start, so heavy libraries are imported late."""

from collections.abc import Iterable, Sequence
from heapq import nlargest
from pathlib import Path
from typing import TYPE_CHECKING

from citeworthy.candidates.stories.articles import is_article
from citeworthy.candidates.stories.coverage import coverage_of
from citeworthy.formats.files import AnyPath
from citeworthy.model.errors import InputError
from citeworthy.model.records import Document, Target
from citeworthy.model.results import Imported
from citeworthy.model.stories import Pick, Story
from citeworthy.pipeline.intake import Intake, OnProgress
from citeworthy.store import Store
from citeworthy.store.copies import Copies
from citeworthy.store.mutes import MuteFilter
from citeworthy.store.removals import Removals
from citeworthy.store.stories import StoredStories
from citeworthy.text.passages import opening
from citeworthy.workspace.stories.articles import shown_articles, text_of
from citeworthy.workspace.stories.editing import StoryEditor
from citeworthy.workspace.stories.trending import Momentum, momenta

if TYPE_CHECKING:
    from citeworthy.candidates.pairs import Pair
    from citeworthy.workspace import Workspace

_POSTS_READ = 10_000
_POSTS_RATED = 500
_USUAL_SCORE = 0.1
_NOTICED = 30
_CITED_READ = 50
_SUMMARY_LENGTH = 280
_COMPARED = 500


class Stories:
    """The stories, with their articles and the posts worth citing."""

    def __init__(self, workspace: "Workspace", store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self._stored = StoredStories(store.database.connection)
        self._editor = StoryEditor(workspace, store)

    def rising(self, *, limit: int = 10, picks: int = 3, offset: int = 0) -> list[Story]:
        """The open stories, formed or given: the rising ones first, then the busiest."""
        return self._page(limit, picks, offset, closed=False)

    def closed(self, *, limit: int = 10, picks: int = 3, offset: int = 0) -> list[Story]:
        """The stories that take no more posts and have not expired, the latest first."""
        return self._page(limit, picks, offset, closed=True)

    def count(self) -> tuple[int, int]:
        """How many stories are open, and how many closed."""
        with self._store.database.reading():
            now = self._store.state.position().clock.now
            running = len(self._unmuted(self._stored.open_targets(now)))
            return running, len(self._unmuted(self._stored.all_ids())) - running

    def get(self, story: str, *, picks: int = 5) -> Story:
        """One story, open or closed, by its id or headline. Raises NotFoundError."""
        target = self._find(story)
        with self._store.database.reading():
            momentum = momenta(self._stored, self._store.state.position().clock.now)
        return self._describe(target, momentum[target.id], picks)

    def merge(self, story: str, into: str) -> Story:
        """Give one story's articles, posts and judgments to another, and return what is left.

        Of a formed story and one of the editor's own, that is always the editor's.
        """
        return self.get(self._editor.merge(self._find(story), self._find(into)))

    def split(self, story: str, documents: Sequence[str]) -> Story:
        """Make a new story of some articles, with their copies, posts and judgments."""
        return self.get(self._editor.split(self._find(story), documents))

    def remove(self, story: str) -> Target:
        """Take a story off the lists. It absorbs further coverage unseen, and can be restored."""
        return self._workspace.unwatch(self._find(story).id)

    def successor(self, story: str) -> str | None:
        """The id of the story that one with this id was merged into, if it was."""
        with self._store.database.reading():
            if self._store.targets.get(story):
                return None
            return Removals(self._store.database.connection).successor(story)

    def alike(self, story: str, *, limit: int = 100) -> list[Target]:
        """The other stories, those first whose headlines share the most words with its own."""
        from citeworthy.candidates.stories.names import by_headlines

        found = self._find(story)
        with self._store.database.reading():
            ids = [each for each in self._stored.all_ids() if each != found.id][:_COMPARED]
            others = [self._store.targets.find(each) for each in ids]
        return by_headlines(found, others)[:limit]

    def copies(self, documents: Iterable[str]) -> dict[str, list[Document]]:
        """For each of these documents that has any, the other copies of it, oldest first."""
        copies = Copies(self._store.database.connection)
        with self._store.database.reading():
            return {each: others for each in documents if (others := copies.others(each))}

    def import_techmeme(
        self, *paths: AnyPath, fetch: bool = False, on_progress: OnProgress | None = None
    ) -> Imported:
        """Import saved Techmeme pages and feeds. Raises InputError first for any other file.

        With `fetch`, the text of each article is read from its site.
        """
        from citeworthy.formats.readers.techmeme import open_techmeme
        from citeworthy.pipeline.stories.techmeme import feed_citations, feed_stories

        editions = [open_techmeme(Path(path)) for path in paths]
        intake = Intake(self._store, on_progress)
        feed_stories(intake, editions, fetch=fetch)
        feed_citations(intake, editions)
        return intake.report

    def _find(self, story: str) -> Target:
        self._workspace.upkeep.rebuild_if_due()
        target = self._workspace.target(story)
        if target.kind != "story":
            raise InputError(f"{target.name!r} is not a story")
        return target

    def _page(self, limit: int, picks: int, offset: int, *, closed: bool) -> list[Story]:
        if limit < 1 or offset < 0:
            raise InputError("the limit must be 1 or more, and the offset 0 or more")
        self._workspace.upkeep.rebuild_if_due()
        with self._store.database.reading():
            now = self._store.state.position().clock.now
            momentum = momenta(self._stored, now)
            ids = sorted(self._stored.open_targets(now), key=lambda story: momentum[story].rank)
            if closed:
                running = set(ids)
                ids = [story for story in self._stored.all_ids() if story not in running]
            chosen = self._unmuted(ids)[offset : offset + limit]
            targets = [self._store.targets.find(story) for story in chosen]
        return [self._describe(target, momentum[target.id], picks) for target in targets]

    def _unmuted(self, stories: list[str]) -> list[str]:
        """Without the formed stories whose articles are all muted."""
        if not (mutes := MuteFilter.stored(self._store.database.connection)):
            return stories
        return [story for story in stories if not self._stored.formed_only_of(story, mutes.covers)]

    def _describe(self, target: Target, momentum: Momentum, picks: int) -> Story:
        with self._store.database.reading():
            settings = self._store.state.settings()
            is_open = self._stored.is_open(target.id, self._store.state.position().clock.now)
            articles = coverage_of(target, self._stored.articles(target.id))
            featured, articles = articles[:1], shown_articles(self._store, target, articles)
            is_displaced = any(
                (lead.document, lead.url) != (first.document, first.url)
                for lead, first in zip(articles, featured, strict=False)
            )
            text = text_of(self._store, target, articles[0]) if articles else ""
            posts = self._stored.count_posts(target.id)
            judged = self._stored.judged(target.id)
        cited = tuple(d for d, grade in judged if settings.is_hit(grade) and not d.deleted)
        return Story(
            target=target,
            headline=articles[0].title if is_displaced and target.formed else target.name,
            is_open=is_open,
            pace=momentum.pace,
            rise=momentum.rise,
            sources=len({article.source for article in articles}),
            posts=posts,
            lead=articles[0] if articles else None,
            coverage=tuple(articles[1:]),
            picks=self._picks(target, cited, picks, is_open) if picks > 0 and posts else (),
            cited=cited,
            summary=opening(text or target.description, _SUMMARY_LENGTH),
        )

    def _picks(
        self, story: Target, cited: Sequence[Document], most: int, is_open: bool
    ) -> tuple[Pick, ...]:
        from citeworthy.workspace.stories.picks import Qualities, Response, responses, varied

        store, qualities = self._store, Qualities(story)
        with store.database.reading():
            reactions = self._stored.reactions(story.id, _POSTS_READ)
            latest = [post.number for post in reactions[:_POSTS_RATED]]
            qualities.rate(
                (n, store.documents.arrival(n)[2], store.assessments.grounds(story.id, n)[1])
                for n in latest
            )
            is_taught = store.state.position().outcomes > 0
        drawn = responses(reactions)
        by_response = nlargest(_NOTICED, reactions, key=lambda post: drawn[post.id].amount)
        noticed = [post.number for post in by_response if drawn[post.id].amount]
        noticed += nlargest(_NOTICED, latest, key=qualities.of)
        picked: list[tuple[float, int]] = []

        def choose(pool: list[tuple["Pair", float]]) -> list[int]:
            places = [n for n, (pair, _) in enumerate(pool) if not is_article(pair.document)]
            pairs = [pool[n][0] for n in places]
            qualities.rate((pair.arrival.number, pair.document, pair.ties) for pair in pairs)
            scores = []
            for pair, place in zip(pairs, places, strict=True):
                # Until it is taught, the ranker knows only what is cited from a forum's threads.
                score = pool[place][1] if is_taught or pair.document.title else _USUAL_SCORE
                score = qualities.adjust(pair.arrival.number, score)
                response = drawn.get(pair.document.id, Response())
                scores.append(response.lift(score) if is_open else score)
            chosen = varied([pair.document for pair in pairs], scores, cited[-_CITED_READ:], most)
            picked.extend((scores[n], echoes) for n, echoes in chosen.items())
            return [places[n] for n in chosen]

        entries = self._workspace.desk.inbox.chosen([story.id], choose, noticed)
        return tuple(
            Pick(entry, score, *drawn.get(entry.document.id, Response()), echoes)
            for entry, (score, echoes) in zip(entries, picked, strict=True)
        )
