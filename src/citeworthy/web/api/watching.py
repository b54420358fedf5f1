"""Targets and their names."""

from typing import Annotated, Literal

from citeworthy.model.errors import InputError
from citeworthy.model.profiles import Preview, Profile, Removed
from citeworthy.model.records import Kind, Target
from citeworthy.model.results import Period
from citeworthy.web.api.routing import FIELD, Routes, Text
from citeworthy.web.pool import ONLINE, Lent

router = Routes("Watching")

Optional = Annotated[str | None, FIELD]
Names = Annotated[tuple[str, ...], FIELD]
Flag = Annotated[bool, FIELD]


@router.get("/targets")
def targets(workspace: Lent) -> list[Target]:
    """The editor's own targets. Formed stories are under /api/stories."""
    return workspace.targets(formed=False)


@router.post("/targets")
def watch(
    workspace: Lent,
    name: Text,
    kind: Annotated[Kind, FIELD] = "entity",
    aliases: Names = (),
    description: Text = "",
    url: Text = "",
    examples: Annotated[tuple[str, ...], FIELD] = (),
    query: Text = "",
    id: Optional = None,
    different: Flag = False,
) -> Target:
    """Watch an entity, topic or story in the kept documents too. `examples` are a topic's.

    One that was removed comes back whole, unless this is a `different` one of that name.
    """
    return workspace.watch(
        name.strip(),
        kind=kind,
        aliases=aliases,
        description=description,
        url=url,
        examples=examples,
        query=query,
        id=id,
        different=different,
    )


@router.post("/targets/wikipedia", dependencies=ONLINE)
def watch_article(
    workspace: Lent,
    name: Text,
    language: Text = "en",
    contact: Optional = None,
    kind: Annotated[Kind, FIELD] = "entity",
    aliases: Names = (),
    description: Text = "",
    examples: Names = (),
    different: Flag = False,
) -> Target:
    """Watch the subject of a Wikipedia article. Wikimedia asks once for a contact address."""
    if kind == "story":
        raise InputError("a story has no names on Wikipedia: watch it as it is, or as a topic")
    if examples and kind != "topic":
        raise InputError("only a topic takes examples")
    workspace.profiles.configure(contact=contact or None)
    target = workspace.profiles.watch(
        name, language=language, aliases=aliases, description=description, different=different
    )
    if kind == "topic":
        return workspace.edit(target.id, kind=kind, examples=examples or None)
    return target


@router.post("/targets/account", dependencies=ONLINE)
def watch_account(
    workspace: Lent,
    name: Text,
    kind: Annotated[Kind, FIELD] = "entity",
    aliases: Names = (),
    description: Text = "",
    different: Flag = False,
) -> Target:
    """Watch a social account, by its handle or address."""
    if kind != "entity":
        raise InputError(f"an account cannot be a {kind}")
    return workspace.profiles.watch_account(
        name, aliases=aliases, description=description, different=different
    )


@router.get("/targets/removed")
def removed_targets(workspace: Lent) -> list[Removed]:
    """The targets that are no longer watched, the last removed first."""
    return workspace.removed.list()


@router.post("/target/restore")
def restore_target(workspace: Lent, id: Text) -> Target:
    """Watch a removed target again, with its judgments, names, bans, query and page."""
    return workspace.removed.restore(id)


@router.get("/target")
def profile(workspace: Lent, id: str) -> Profile:
    """A target with all the names that are matched for it."""
    return workspace.profiles.show(id)


@router.patch("/target")
def edit(
    workspace: Lent,
    id: Text,
    name: Optional = None,
    description: Optional = None,
    url: Optional = None,
    kind: Annotated[Kind | None, FIELD] = None,
    examples: Annotated[tuple[str, ...] | None, FIELD] = None,
    query: Optional = None,
) -> Target:
    """Change a target. Its id and judgments stay."""
    return workspace.edit(
        id, name=name, description=description, url=url, kind=kind, examples=examples, query=query
    )


@router.delete("/target")
def unwatch(workspace: Lent, id: str) -> Target:
    """Stop watching a target, or remove a story. It can be restored whole."""
    return workspace.unwatch(id)


@router.post("/target/wikipedia", dependencies=ONLINE)
def refresh_profile(workspace: Lent, id: Text, name: Text = "", contact: Optional = None) -> Target:
    """Build a target's profile from its Wikipedia article, or from the one named."""
    workspace.profiles.configure(contact=contact or None)
    return workspace.profiles.refresh(id, name or None)


@router.post("/target/names")
def change_name(
    workspace: Lent,
    id: Text,
    name: Text,
    to: Annotated[Literal["alias", "variant", "banned", "unbanned"], FIELD],
) -> Target:
    """Match a name as sure (alias) or as weak evidence (variant), ban it, or lift its ban.

    A topic's related term is banned in the same way.
    """
    if to in ("alias", "variant"):
        return workspace.profiles.add_variant(id, name, sure=to == "alias")
    return (workspace.profiles.ban if to == "banned" else workspace.profiles.unban)(id, name)


@router.get("/preview")
def preview(workspace: Lent, name: str, target: str | None = None, sure: bool = False) -> Preview:
    """What a name would match among the latest documents."""
    return workspace.profiles.preview(name, target, sure=sure)


@router.get("/preview/query")
def preview_query(
    workspace: Lent, query: str, target: str | None = None, name: str = ""
) -> Preview:
    """What a query would match: as a target's, as that of an entity with a name, or by itself."""
    return workspace.profiles.preview_query(query, target, name=name)


@router.get("/target/timeline")
def timeline(workspace: Lent, id: str) -> list[Period]:
    """A target's candidates over time, with bursts."""
    return workspace.desk.timeline(id)
