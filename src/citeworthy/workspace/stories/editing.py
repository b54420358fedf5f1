"""Merging and splitting stories. Both place the articles for good, and move the judgments."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError, NotFoundError
from citeworthy.model.records import Target
from citeworthy.pipeline.intake import Intake
from citeworthy.store import Store
from citeworthy.store.copies import Copies
from citeworthy.store.removals import Removals
from citeworthy.store.stories import StoredStories
from citeworthy.store.story_placements import Placements
from citeworthy.text.urls import canonical_url

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace


class StoryEditor:
    """Does the work of `Stories.merge` and `Stories.split`."""

    def __init__(self, workspace: "Workspace", store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self._stored = StoredStories(store.database.connection)
        self._placements = Placements(store.database.connection)

    def merge(self, source: Target, into: Target) -> str:
        """Tell the id of the story that is left."""
        if source.id == into.id:
            raise InputError("a story cannot be merged with itself")
        if into.formed and not source.formed:
            source, into = into, source
        store = self._store
        with store.database.writing():
            articles = [document for *_, document in self._stored.members(source.id)]
            self._placements.pin(into.id)
            self._placements.put((each.id, into.id) for each in articles)
            with Intake(store).engine().regrouping() as stories:
                stories.merge(source.id, into.id)
            self._move_judgments(source.id, into.id)
            store.targets.unwatch(source.id)
            Removals(store.database.connection).add(source.id, wall_clock.now(), into.id)
        if not into.formed:
            times = [source.time, *(each.time for each in articles)]
            whole = replace(into, time=into.time and min([into.time, *filter(None, times)]))
            self._workspace.add([whole if source.formed else _with_words_of(whole, source)])
        self._relearn()
        return into.id

    def split(self, source: Target, documents: Sequence[str]) -> str:
        """Tell the id of the new story."""
        store = self._store
        with store.database.writing():
            members = {document.id: document for *_, document in self._stored.members(source.id)}
            if not documents:
                raise InputError("choose the articles that are another story")
            if unknown := next((id for id in documents if id not in members), None):
                raise NotFoundError(f"{unknown!r} is not one of this story's articles")
            copies = (
                c.id for id in documents for c in Copies(store.database.connection).others(id)
            )
            leaving = {*documents, *copies} & members.keys()
            if source.formed and leaving == members.keys():
                raise InputError("leave at least one article in the story")
            self._placements.put((id, source.id) for id in members.keys() - leaving)
            with Intake(store).engine().regrouping() as stories:
                new = stories.split(source.id, leaving)
            self._placements.pin(new)
            posts = map(store.documents.arrival, store.assessments.latest_documents(new, -1))
            self._move_judgments(source.id, new, leaving | {post.id for *_, post in posts})
        if not source.formed:
            addresses = {canonical_url(members[id].url) for id in leaving} - {""}
            listed = tuple(a for a in source.articles if canonical_url(a.url) not in addresses)
            self._workspace.add([replace(source, articles=listed)])
        self._relearn()
        return new

    def take_in_formed(self, story: Target) -> None:
        """Merge into a story that is newly watched by name the formed ones that it describes.

        The engine has done so already, but for those that hold something of the editor's.
        """
        from citeworthy.candidates.stories.names import StoryNames

        names = StoryNames([story])
        with self._store.database.reading():
            tended = self._stored.tended()
        for each in tended:
            if each.articles and names.describes(story.id, each.articles):
                self.merge(each, self._workspace.target(story.id))

    def _move_judgments(self, source: str, into: str, only: Collection[str] | None = None) -> None:
        """Each is made again with its editor and time, since the log is never rewritten."""
        stored = self._store.judgments
        moved = [
            each
            for each in stored.log.in_force()
            if each.target == source and (only is None or each.document in only)
        ]
        for each in moved:
            again = replace(each, id=stored.log.last_id() + 1, target=into)
            stored.log.append(again)
            stored.apply(again)
        self._store.withdraw(moved, "", wall_clock.now())

    def _relearn(self) -> None:
        self._workspace.upkeep.repair_if_due()
        self._workspace.desk.refresh(search=False)


def _with_words_of(story: Target, other: Target) -> Target:
    names = dict.fromkeys([*story.names, *other.names])
    return replace(
        story,
        aliases=tuple(names)[1:],
        articles=tuple(dict.fromkeys([*story.articles, *other.articles])),
    )
