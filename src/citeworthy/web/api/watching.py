"""Targets and their names."""

from typing import Annotated, Literal

from citeworthy.model.profiles import Preview, Profile
from citeworthy.model.records import Kind, Target
from citeworthy.model.results import Period
from citeworthy.web.api.routing import FIELD, Routes, Text
from citeworthy.web.pool import ONLINE, Lent

router = Routes("Watching")

Optional = Annotated[str | None, FIELD]


@router.get("/targets")
def targets(workspace: Lent) -> list[Target]:
    """The editor's own targets. Formed stories are under /api/stories."""
    return workspace.targets(formed=False)


@router.post("/targets")
def watch(
    workspace: Lent,
    name: Text,
    kind: Annotated[Kind, FIELD] = "entity",
    aliases: Annotated[tuple[str, ...], FIELD] = (),
    description: Text = "",
    url: Text = "",
    examples: Annotated[tuple[str, ...], FIELD] = (),
    query: Text = "",
    id: Optional = None,
) -> Target:
    """Watch an entity, topic or story in the kept documents too. `examples` are a topic's."""
    return workspace.watch(
        name.strip(),
        kind=kind,
        aliases=aliases,
        description=description,
        url=url,
        examples=examples,
        query=query,
        id=id,
    )


@router.post("/targets/wikipedia", dependencies=ONLINE)
def watch_article(
    workspace: Lent, name: Text, language: Text = "en", contact: Optional = None
) -> Target:
    """Watch the subject of a Wikipedia article. Wikimedia asks once for a contact address."""
    workspace.profiles.configure(contact=contact or None)
    return workspace.profiles.watch(name, language=language)


@router.post("/targets/account", dependencies=ONLINE)
def watch_account(workspace: Lent, name: Text) -> Target:
    """Watch a social account, by its handle or address."""
    return workspace.profiles.watch_account(name)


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
    """Stop watching. The judgments are kept."""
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
