"""The public API. The command line only calls this and the functions that the package exports."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self, get_args

import msgspec
from msgspec.structs import replace
from platformdirs import user_data_path

from citeworthy.formats.fields import checked, plain_cause
from citeworthy.formats.files import AnyPath
from citeworthy.model.clock import BEGINNING, wall_clock
from citeworthy.model.errors import InputError, NotFoundError, OnProblem, refuse
from citeworthy.model.judgments import JudgmentEvent
from citeworthy.model.records import (
    GRADES,
    Assessment,
    Document,
    Event,
    Grade,
    Judgment,
    Kind,
    Settings,
    Target,
)
from citeworthy.model.results import Entries, Imported, InboxPart, Judged, Status
from citeworthy.pipeline.importing import feed_records, import_paths
from citeworthy.pipeline.intake import Intake, OnProgress
from citeworthy.pipeline.retention import prune, pruned_so_far
from citeworthy.store import Database, Store
from citeworthy.store.inbox import Selection, StoredInbox
from citeworthy.store.removals import Removals
from citeworthy.store.story_placements import Placements
from citeworthy.text.dates import DateOrder
from citeworthy.text.namesakes import labels_of
from citeworthy.text.queries.targets import looks_like_query, refuse_queries
from citeworthy.workspace.desk import Desk
from citeworthy.workspace.editions import Editions
from citeworthy.workspace.editors import Editors
from citeworthy.workspace.judgments import Judgments
from citeworthy.workspace.pages import Pages
from citeworthy.workspace.profiles import Profiles
from citeworthy.workspace.publishing import Publishing
from citeworthy.workspace.removed import RemovedTargets, brought_back, settle_identity
from citeworthy.workspace.sources import Sources
from citeworthy.workspace.stories import Stories
from citeworthy.workspace.stories.editing import StoryEditor
from citeworthy.workspace.tags import Tags
from citeworthy.workspace.upkeep import Upkeep

_MOST_EXAMPLES, _LONGEST_EXAMPLE = 100, 20_000
_LANGUAGE_CODE = re.compile(r"[A-Za-z]{2,3}([-_]\w+)*")


def default_path() -> Path:
    """The workspace file in the user's data folder."""
    return user_data_path("citeworthy", appauthor=False) / "workspace.db"


class Workspace:
    """An editor's targets, documents and judgments, in one SQLite file.

    Wherever a target is asked for, its id, name or an alias will do. Every method may raise
    WorkspaceError; those that take a target or document, NotFoundError.
    """

    def __init__(self, path: AnyPath | None = None, *, create: bool = True) -> None:
        self.path = default_path() if path is None else Path(path).expanduser()
        if not create and not self.path.exists():
            raise NotFoundError(
                f"there is no workspace at {self.path}; watch or import something to create one"
            )
        self._store = Store(Database(self.path))
        self.desk = Desk(self._store)
        self.judgments = Judgments(self, self._store)
        self.editors = Editors(self._store)
        self.sources = Sources(self, self._store)
        self.profiles = Profiles(self, self._store)
        self.removed = RemovedTargets(self, self._store)
        self.pages = Pages(self, self._store)
        self.editions = Editions(self, self._store)
        self.stories = Stories(self, self._store)
        self.tags = Tags(self, self._store)
        self.publishing = Publishing(self, self._store)
        self.upkeep = Upkeep(self, self._store)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the file. Everything is already saved."""
        self._store.database.close()

    def watch(
        self,
        name: str,
        *,
        kind: Kind = "entity",
        aliases: Sequence[str] = (),
        description: str = "",
        url: str = "",
        examples: Sequence[str] = (),
        query: str = "",
        id: str | None = None,
        different: bool = False,
        on_progress: OnProgress | None = None,
    ) -> Target:
        """Add a target and match it against the kept documents. The id comes from the name.

        `examples` are texts on a topic's subject. A `query` gives a topic's candidates, or
        narrows an entity's. A name that is written as a query is watched as a topic with it.

        A target that was removed comes back whole. A namesake gets an id of its own, if its
        description or address tells it apart or it is said to be `different`.
        """
        if not query.strip() and kind != "story" and looks_like_query(name):
            name, kind, query = "", "topic", name
        refuse_queries(aliases)
        fields: dict[str, object] = {"aliases": aliases, "description": description, "url": url}
        fields |= {"articles": _as_articles(examples, kind), "query": query}
        target = checked(Target, {"id": id, "kind": kind, "name": name, **fields})
        id, removed = settle_identity(self._store, target, id, different=different)
        target = brought_back(removed, target) if removed else replace(target, id=id)
        self.add([target], on_progress=on_progress)
        if target.kind == "story":
            StoryEditor(self, self._store).take_in_formed(target)
        return target

    def edit(
        self,
        target: str,
        *,
        name: str | None = None,
        kind: Kind | None = None,
        add_aliases: Sequence[str] = (),
        remove_aliases: Sequence[str] = (),
        examples: Sequence[str] | None = None,
        query: str | None = None,
        description: str | None = None,
        url: str | None = None,
        on_progress: OnProgress | None = None,
    ) -> Target:
        """Change a target and match it again. Its id and judgments stay.

        `examples` replace those of a topic. A `query` of "" removes the one that it has.
        """
        current = self.target(target)
        for alias in remove_aliases:
            if alias not in current.aliases:
                raise NotFoundError(f"{current.name!r} has no alias {alias!r}")
        together = dict.fromkeys([*current.aliases, *add_aliases])
        aliases = [alias for alias in together if alias not in remove_aliases]
        fields = {"name": name, "kind": kind, "aliases": aliases, "description": description}
        changes: dict[str, object] = {
            key: value
            for key, value in {**fields, "url": url, "query": query}.items()
            if value is not None
        }
        if examples is not None and (examples or current.kind == "topic"):
            changes["articles"] = _as_articles(examples, kind or current.kind)
        if query and name is None and current.name == " ".join(current.query.split()):
            # It goes by its query, and so takes the new one's words.
            changes["name"] = ""
        edited = checked(Target, msgspec.to_builtins(current) | changes)
        is_name_new = edited.name != current.name or current.query
        if is_name_new and not edited.query and edited.kind != "story":
            refuse_queries([edited.name])
        refuse_queries(add_aliases)
        self.add([edited], on_progress=on_progress)
        return edited

    def unwatch(self, target: str) -> Target:
        """Stop watching a target. All that it has is kept, for `removed.restore` or `watch`."""
        found, connection = self.target(target), self._store.database.connection
        Intake(self._store).remove_target(found)
        with self._store.database.writing():
            Removals(connection).add(found.id, wall_clock.now())
            # Otherwise a rebuild might form the story again, under another id.
            if found.formed:
                Placements(connection).pin(found.id)
        return found

    def target(self, target: str, *, or_removed: bool = False) -> Target:
        """One watched target, or with `or_removed` also a removed one by its id."""
        with self._store.database.reading():
            return self._store.targets.find(target, or_removed=or_removed)

    def labels(self) -> dict[str, str]:
        """By id, a label such as "Mercury (planet)" for each target that shares its name."""
        with self._store.database.reading():
            shared = self._store.targets.namesakes()
        everyone = labels_of(target for target, _ in shared)
        removed = {t.id: everyone[t.id] for t, is_watched in shared if not is_watched}
        return removed | labels_of(target for target, is_watched in shared if is_watched)

    def targets(self, *, formed: bool | None = None) -> list[Target]:
        """The watched targets, by id: all, or only those that were or were not `formed`."""
        with self._store.database.reading():
            return self._store.targets.watched(formed=formed)

    def add(
        self,
        records: Iterable[Target | Judgment | Event],
        *,
        on_progress: OnProgress | None = None,
    ) -> Imported:
        """Take in records like the files of one import. Raises InputError for a bad one."""
        by_kind: dict[type, list[Any]] = {Target: [], Judgment: []}
        events: list[Any] = []
        for place, record in enumerate(records, 1):
            if not isinstance(record, Target | Judgment | Event):
                raise InputError(f"record {place} is not a Target, Document or other such record")
            by_kind.get(type(record), events).append(
                (place, checked(type(record), msgspec.to_builtins(record)))
            )

        def reject(place: int, cause: str) -> None:
            raise InputError(f"record {place}: {cause}")

        self.upkeep.rebuild_if_due(repair=False)
        intake = Intake(self._store, on_progress)
        feed_records(intake, by_kind[Target], by_kind[Judgment], events, reject)
        prune(self._store)
        return intake.report

    def import_files(
        self,
        *paths: AnyPath,
        dates: DateOrder | None = None,
        columns: Mapping[str, str] | None = None,
        learn_from_x: bool = False,
        on_problem: OnProblem = refuse,
        on_progress: OnProgress | None = None,
    ) -> Imported:
        """Import files, folders and archives of any format. A second import changes nothing.

        A file that cannot be read at all raises InputError before anything is imported. So, by
        default, does the first bad line; give `on_problem` to be told of each and go on.
        """
        self.upkeep.rebuild_if_due(repair=False)
        report = import_paths(
            self._store,
            self.sources.import_opml,
            paths,
            dates=dates,
            columns=columns,
            learn_from_x=learn_from_x,
            on_problem=on_problem,
            on_progress=on_progress,
        )
        self.upkeep.repair_if_due()
        # Afterwards, so that a new target has met the old documents.
        prune(self._store)
        return report

    def inbox(
        self,
        target: str | None = None,
        *,
        limit: int = 20,
        at_least: Grade = "garbage",
        search: str = "",
        source: str | None = None,
        lang: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        arrived_since: datetime | None = None,
        part: InboxPart = "recent",
        wait: bool = True,
    ) -> Entries:
        """The unjudged candidates, best first, graded with every judgment made so far.

        Old ones are in the backlog, which a search or a period takes in too. Formed stories are
        shown only as `target`. Without `wait`, the ranker and the search index are used as
        `desk.refresh` last left them, and nothing is written.
        """
        if limit < 1 or at_least not in GRADES:
            raise InputError(f"the limit must be 1 or more, and the grade one of {GRADES}")
        if part not in get_args(InboxPart):
            raise InputError(f"the part must be recent, backlog or all, not {part!r}")
        chosen = None if target is None else self.target(target).id
        start, end, arrived = (_seconds(t) if t else None for t in (since, until, arrived_since))
        selection = Selection(chosen, source, lang, start, end, arrived, search)
        if wait and not self._store.database.is_read_only:
            self.upkeep.rebuild_if_due()
            self.desk.refresh(search=bool(search))
        if part == "recent" and (search.strip() or since or until or arrived_since):
            part = "all"
        return self.desk.inbox.entries(selection, min(limit, 10**9), at_least, part)

    def judge(
        self,
        target: str,
        document: str,
        grade: Grade,
        *,
        editor: str = "",
        grace: bool = False,
        seen: int | None = None,
    ) -> JudgmentEvent:
        """Grade a kept document for a target. A later judgment overrules an earlier one.

        It counts in the inbox at once. With `grace`, as at the desk, the documents of the next ten
        minutes are graded without it, which keeps a prompt undo quick.

        `seen` is the id of the pair's judgment that the editor knows of, or 0 for none. If another
        stands by now, nothing is recorded and ConflictError is raised.
        """
        return self.judgments.record(target, document, grade, editor=editor, grace=grace, seen=seen)

    def undo(
        self,
        target: str | None = None,
        document: str | None = None,
        *,
        id: int | None = None,
        editor: str = "",
    ) -> Grade | None:
        """Take back one judgment, and tell the grade that its pair has now, if any.

        It is the one with this `id`, or the editor's last for the pair, or their last of all.
        Raises InputError for one by another editor.
        """
        if id is None:
            undone = self.judgments.withdraw_last(target, document, editor=editor)
        else:
            undone = self.judgments.withdraw(id, editor=editor)
        latest = self.judgments.latest(undone.target, undone.document)
        return latest.grade if latest else None

    def document(self, document: str) -> Document:
        """One kept document."""
        with self._store.database.reading():
            if found := self._store.documents.get(document):
                return found
        raise NotFoundError(f"there is no document with the id {document!r}")

    def judged(
        self,
        target: str | None = None,
        *,
        grades: Sequence[Grade] = GRADES,
        since: datetime | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Judged]:
        """The pairs whose latest grade is one of `grades`, the last judged first."""
        with self._store.database.reading():
            chosen = target and self._store.targets.find(target, or_removed=True).id
            most = -1 if limit is None else limit
            return self._store.judgments.standing(chosen, grades, _seconds(since), most, offset)

    def assessments(self, since: datetime | None = None) -> list[Assessment]:
        """Every candidate's score and grade as of its arrival: what `replay` reports."""
        self.upkeep.repair_if_due()
        with self._store.database.reading():
            return list(self._store.assessments.since(_seconds(since)))

    def unjudged(self) -> dict[str, int]:
        """The number of candidates in the inbox for each of the editor's targets that has any."""
        return self.desk.counts("target")

    def configure(
        self,
        *,
        positive: str | None = None,
        unjudged: str | None = None,
        settle_days: float | None = None,
        form_stories: bool | None = None,
        story_hours: float | None = None,
        story_languages: Sequence[str] | None = None,
        reading_languages: Sequence[str] | None = None,
    ) -> Settings:
        """Change the given settings and return them all. A `story_hours` of 0 lifts that limit.

        A change to the first three relearns from the judgments.
        """
        for code in (*(story_languages or ()), *(reading_languages or ())):
            if not _LANGUAGE_CODE.fullmatch(code):
                raise InputError(f"{code!r} is not a language code, such as en or de")
        fields = {"positive": positive, "unjudged": unjudged, "settle_days": settle_days}
        fields |= {"form_stories": form_stories, "story_hours": story_hours}
        given = {
            **fields,
            "story_languages": story_languages,
            "reading_languages": reading_languages,
        }
        changes: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
        if story_hours == 0:
            changes["story_hours"] = None
        database = self._store.database
        with database.writing() if changes else database.reading():
            current = self._store.state.settings()
            try:
                settings = msgspec.convert(msgspec.to_builtins(current) | changes, Settings)
            except msgspec.ValidationError as error:
                raise InputError(plain_cause(error)) from None
            if settings != current:
                self._store.change_settings(settings)
        return settings

    def status(self) -> Status:
        """The workspace in numbers."""
        store = self._store
        with store.database.reading():
            position = store.state.position()
            now = position.clock.now
            return Status(
                path=str(self.path),
                format=store.database.version,
                settings=store.state.settings(),
                clock=datetime.fromtimestamp(now, UTC) if now > BEGINNING else None,
                targets=store.targets.count(),
                documents=store.documents.count(),
                unjudged=sum(StoredInbox(store.database.connection).counts("target").values()),
                judged=store.judgments.count_by_grade(),
                awaiting_documents=store.judgments.count("waiting"),
                outcomes_learned=position.outcomes,
                pruned=pruned_so_far(store),
            )


def _seconds(since: datetime | None) -> float:
    return since.replace(tzinfo=since.tzinfo or UTC).timestamp() if since else BEGINNING


def _as_articles(examples: Sequence[str], kind: Kind) -> list[dict[str, str]]:
    texts = [text.strip() for text in examples if text.strip()]
    if texts and kind != "topic":
        raise InputError("only a topic takes examples")
    if len(texts) > _MOST_EXAMPLES:
        raise InputError(f"a topic takes at most {_MOST_EXAMPLES} examples, not {len(texts):,}")
    return [{"text": text[:_LONGEST_EXAMPLE]} for text in texts]
