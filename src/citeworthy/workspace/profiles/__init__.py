"""`Workspace.profiles`. It is imported at every start, so heavy libraries are imported late."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from msgspec.structs import replace

from citeworthy.candidates.entities.names import guessed_names
from citeworthy.formats.files import AnyPath
from citeworthy.model.errors import CiteworthyError, InputError, OnProblem, refuse
from citeworthy.model.profiles import Built, Preview, Profile, Services
from citeworthy.model.records import Account, Document, Target
from citeworthy.pipeline.intake import OnProgress
from citeworthy.store import Store
from citeworthy.store.profiles import StoredProfiles
from citeworthy.text.folding import fold
from citeworthy.text.queries.targets import check_query, looks_like_query, refuse_queries
from citeworthy.workspace.profiles.names import (
    other_names,
    preview,
    typed_name,
    with_ban,
    with_name,
    without_ban,
)
from citeworthy.workspace.profiles.queries import preview_query
from citeworthy.workspace.profiles.topics import looks_like_topic, related_words
from citeworthy.workspace.removed import brought_back, settle_identity

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace

PREVIEW_DOCUMENTS = 5_000
PREVIEW_CHARACTERS = 10_000_000
_CONTACT = re.compile(r"[^\s@()]+@[^\s@()]+\.\w+|https?://[^\s()]+|User:[^()]+")
_ADDRESS = re.compile(r"https?://\S+")
_SAVED_AT_ONCE = 500


class Profiles:
    """Entities' profiles, from Wikipedia and elsewhere.

    An article is named by its title or address. It is read from the parts of a dump if `dumps`
    are given, and else from Wikipedia. A look-up may raise NotFoundError, AmbiguousError,
    ContactNeededError or NetworkError, and then changes nothing.
    """

    def __init__(self, workspace: "Workspace", store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self._stored = StoredProfiles(store.database.connection)

    def look_up(
        self,
        article: str,
        *,
        language: str = "en",
        as_of: datetime | None = None,
        dumps: Sequence[AnyPath] = (),
        on_problem: OnProblem = refuse,
        on_progress: OnProgress | None = None,
    ) -> Built:
        """The profile of an article, to look at or to `watch`. Nothing is stored."""
        [found] = self._look_up([article], language, as_of, dumps, on_problem, on_progress)
        if isinstance(found, CiteworthyError):
            raise found
        return found

    def watch(
        self,
        article: str | Built,
        *,
        language: str = "en",
        aliases: Sequence[str] = (),
        description: str | None = None,
        url: str | None = None,
        id: str | None = None,
        different: bool = False,
        on_progress: OnProgress | None = None,
    ) -> Target:
        """Watch the entity of an article, or one that was looked up, as `Workspace.watch` does."""
        built = article if isinstance(article, Built) else self.look_up(article, language=language)
        target = self._new(built, aliases, description, url, id, different)
        self._save([(target, built)], on_progress)
        return target

    def watch_all(
        self,
        articles: Sequence[str],
        *,
        language: str = "en",
        as_of: datetime | None = None,
        dumps: Sequence[AnyPath] = (),
        on_failure: Callable[[int, CiteworthyError], None],
        on_problem: OnProblem = refuse,
        on_progress: OnProgress | None = None,
    ) -> list[str]:
        """Watch or refresh many, and tell their ids. `on_failure` gets the index of any other.

        After a NetworkError, those that came before it are kept.
        """
        titles: dict[str, str] = {}
        ids: list[str] = []
        pending: list[tuple[Target, Built]] = []
        results = self._look_up(articles, language, as_of, dumps, on_problem, on_progress)
        try:
            for index, found in enumerate(results):
                if isinstance(found, CiteworthyError):
                    on_failure(index, found)
                elif titles.get(found.target.id) != found.origin.title:
                    try:
                        pending.append((self._listed(found, titles), found))
                        titles[found.target.id] = found.origin.title
                        ids.append(pending[-1][0].id)
                    except InputError as error:
                        on_failure(index, error)
                if len(pending) == _SAVED_AT_ONCE:
                    self._save(pending, on_progress)
                    pending.clear()
        finally:
            self._save(pending, on_progress)
        return ids

    def refresh(
        self,
        target: str,
        article: str | None = None,
        *,
        language: str | None = None,
        as_of: datetime | None = None,
        dumps: Sequence[AnyPath] = (),
        on_problem: OnProblem = refuse,
        on_progress: OnProgress | None = None,
    ) -> Target:
        """Build a target's profile anew, or for the first time. The editor's changes stay.

        Another `article` corrects a wrong one, whose names and citations go.
        """
        from citeworthy.workspace.pages.saving import drop_article

        profile = self.show(target)
        if profile.target.kind != "entity":
            raise InputError(f"{profile.target.name!r} is a story, and only entities have profiles")
        origin, url = profile.origin, profile.target.url
        usual = origin.title if origin else url if ".wikipedia.org/" in url else profile.target.name
        built = self.look_up(
            article or usual,
            language=language or (origin.language if origin else "en"),
            as_of=as_of,
            dumps=dumps,
            on_problem=on_problem,
            on_progress=on_progress,
        )
        is_other = bool(article and origin and origin.title != built.origin.title)
        # Read again: a dump takes long, and the editor may have banned a name meanwhile.
        refreshed = self._merged(self._workspace.target(profile.target.id), built, is_other)
        if is_other:
            with self._store.database.writing():
                drop_article(self._store, refreshed.id)
        self._save([(refreshed, built)], on_progress)
        return refreshed

    def watch_account(
        self,
        handle: str,
        *,
        name: str | None = None,
        aliases: Sequence[str] = (),
        description: str | None = None,
        url: str | None = None,
        id: str | None = None,
        different: bool = False,
        on_progress: OnProgress | None = None,
    ) -> Target:
        """Watch a social account by its handle and display name, which `name` gives outright.

        Else Bluesky or Mastodon is asked. X charges for that, so its recent posts are searched.
        """
        from citeworthy.connectors.accounts import Handle, account_target, fetch_account

        parsed = Handle.parse(handle)
        if name is not None:
            account = Account(typed_name(name))
        elif parsed.service == "x":
            authors = (each.account for each in self._latest_documents() if each.account)
            same = (a for a in authors if a.handle.lstrip("@").lower() == parsed.user.lower())
            account = next(same, Account())
        else:
            account = fetch_account(parsed, self.configure())
        found = account_target(parsed, account)
        target = self._new(found, aliases, description, url, id, different)
        self._workspace.add([target], on_progress=on_progress)
        return target

    def show(self, target: str) -> Profile:
        """A target with all the names that are matched for it."""
        found = self._workspace.target(target)
        variants = set(found.variants)
        guessed = [name.text for name in guessed_names(found) if name.text not in variants]
        built = self._built(found)
        related = related_words(self._store, found) if found.kind == "topic" else ()
        origin = built.origin if built else None
        return Profile(found, tuple(dict.fromkeys(guessed)), origin, related)

    def looks_like_topic(self, target: Target) -> bool:
        """Whether an entity would probably find more as a topic, to go by its name."""
        return not target.query and looks_like_topic(target)

    def add_variant(
        self, target: str, *names: str, sure: bool = False, on_progress: OnProgress | None = None
    ) -> Target:
        """Match more names, as weak evidence or if `sure` as aliases. This lifts any ban."""
        refuse_queries(names)
        return self._edit(target, names, lambda t, name: with_name(t, name, sure=sure), on_progress)

    def ban(self, target: str, *names: str, on_progress: OnProgress | None = None) -> Target:
        """Never match or guess these names for a target, or use them as a topic's related terms."""
        return self._edit(target, names, with_ban, on_progress)

    def unban(self, target: str, *names: str, on_progress: OnProgress | None = None) -> Target:
        """Lift bans. A name that the editor had added, or the article gave, is matched again."""
        found = self._workspace.target(target)
        with self._store.database.reading():
            former = self._stored.banned_names(found.id)
        former = self._article_names(found) | former
        return self._edit(target, names, lambda t, name: without_ban(t, name, former), on_progress)

    def preview(self, name: str, target: str | None = None, *, sure: bool = False) -> Preview:
        """What a name matches among the latest documents, as a variant or if `sure` an alias.

        One that is written as a query is tried as that.
        """
        if looks_like_query(name):
            return self.preview_query(name, target)
        found = None if target is None else self._workspace.target(target)
        return preview(typed_name(name), found, self._latest_documents(), sure)

    def preview_query(self, query: str, target: str | None = None, *, name: str = "") -> Preview:
        """What a query matches among the latest documents. Nothing is saved.

        It is tried as the query of `target`, or of an entity with this `name`, or of a new topic.
        """
        current = None if target is None else self._workspace.target(target)
        trial = current or Target(
            "trial", "entity" if name else "topic", typed_name(name or "trial")
        )
        check_query(query, trial.kind)
        return preview_query(replace(trial, query=query), current, self._latest_documents())

    def configure(self, **changes: str | None) -> Services:
        """Change the given fields of `Services` and return them all. "" restores a default."""
        given = {key: value.strip() for key, value in changes.items() if value is not None}
        for key, value in given.items():
            if key not in Services.__struct_fields__:
                raise InputError(f"there is no service called {key!r}")
            form, what = (_CONTACT, "an email or web") if key == "contact" else (_ADDRESS, "a web")
            if value and not (len(value) < 500 and value.isprintable() and form.fullmatch(value)):
                raise InputError(f"the {key} setting must be {what} address, not {value[:500]!r}")
        database = self._store.database
        with database.writing() if given else database.reading():
            current = self._store.state.get("services", Services) or Services()
            new = {key: value or getattr(Services(), key) for key, value in given.items()}
            services = replace(current, **new)
            if services != current:
                self._store.state.put("services", services)
        return services

    def _look_up(
        self,
        articles: Sequence[str],
        language: str,
        as_of: datetime | None,
        dumps: Sequence[AnyPath],
        on_problem: OnProblem,
        on_progress: OnProgress | None,
    ) -> Iterator[Built | CiteworthyError]:
        from citeworthy.connectors.wiki.lookup import from_dumps, from_wikipedia

        as_of = as_of and as_of.replace(tzinfo=as_of.tzinfo or UTC)
        if dumps:
            return from_dumps(articles, dumps, as_of, on_problem, on_progress or (lambda _: None))
        reading = self._workspace.configure().reading_languages
        return from_wikipedia(articles, self.configure(), language, as_of, reading)

    def _new(
        self,
        looked_up: Built | Target,
        aliases: Sequence[str] = (),
        description: str | None = None,
        url: str | None = None,
        id: str | None = None,
        different: bool = False,
    ) -> Target:
        found = looked_up.target if isinstance(looked_up, Built) else looked_up
        found = replace(found, id=id or found.id)
        id, removed = settle_identity(
            self._store, found, id, different=different, is_looked_up=True
        )
        if removed is None:
            found = replace(found, id=id)
        elif isinstance(looked_up, Built):
            found = self._merged(removed, looked_up)
        else:
            own = removed.description or found.description
            found = brought_back(removed, replace(found, description=own))
        target = replace(found, description=description or found.description, url=url or found.url)
        for alias in aliases:
            if fold(alias) != fold(target.name):
                target = with_name(target, typed_name(alias), sure=True)
        return target

    def _listed(self, built: Built, earlier: dict[str, str]) -> Target:
        if other := earlier.get(built.target.id):
            raise InputError(f"{other!r} has the same id: add this one by itself, with another")
        known = self._watched(built.target.id)
        former = known and self._built(known)
        if known and former and former.origin.title == built.origin.title:
            return self._merged(known, built)
        return self._new(built)

    def _merged(self, current: Target, built: Built, is_other: bool = False) -> Target:
        from citeworthy.formats.wiki.profiles import merge

        former = self._built(current)
        before = former.target if former else None
        return merge(current, before, built.target, is_other_article=is_other)

    def _save(self, profiles: list[tuple[Target, Built]], on_progress: OnProgress | None) -> None:
        from citeworthy.workspace.pages.saving import save_article

        self._workspace.add([target for target, _ in profiles], on_progress=on_progress)
        for target, built in profiles:
            with self._store.database.writing():
                self._stored.put(target.id, built)
                save_article(self._store, target.id, built)
        self._workspace.pages.verdicts.refresh_lists()

    def _edit(
        self,
        target: str,
        names: Sequence[str],
        change: Callable[[Target, str], Target],
        on_progress: OnProgress | None,
    ) -> Target:
        edited = before = self._workspace.target(target)
        for name in names:
            edited = change(edited, typed_name(name))
        own = dict(other_names(before).items() - self._article_names(before).items())
        banned = set(map(fold, edited.banned))
        with self._store.database.writing(keeps_engines=True):
            former = self._stored.banned_names(edited.id) | own
            self._stored.put_banned_names(
                edited.id, {name: sure for name, sure in former.items() if fold(name) in banned}
            )
        self._workspace.add([edited], on_progress=on_progress)
        return edited

    def _article_names(self, target: Target) -> dict[str, bool]:
        built = self._built(target)
        return {built.target.name: True, **other_names(built.target)} if built else {}

    def _watched(self, id: str) -> Target | None:
        with self._store.database.reading():
            return self._store.targets.get(id)

    def _built(self, target: Target) -> Built | None:
        with self._store.database.reading():
            return self._stored.get(target.id)

    def _latest_documents(self) -> list[Document]:
        with self._store.database.reading():
            return list(self._stored.latest_documents(PREVIEW_DOCUMENTS, PREVIEW_CHARACTERS))
