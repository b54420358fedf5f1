"""The live sources. Those that need a token are added at the command line, which names it."""

from typing import Annotated

from citeworthy.model.results import Yield
from citeworthy.model.sources import Source, SourceStatus, Subscribed
from citeworthy.web.api.routing import FIELD, Routes, Text, Upload
from citeworthy.web.pool import ONLINE, Lent

router = Routes("Sources")


@router.get("/sources")
def sources(workspace: Lent, counts: bool = True) -> list[SourceStatus]:
    """Each source, with its health. Without `counts`, `candidates` and `cited` are 0."""
    return workspace.sources.list(counts=counts)


@router.post("/sources", dependencies=ONLINE)
def add_source(workspace: Lent, address: Text, name: Text = "") -> Source:
    """Follow a site, a feed, "bluesky", a Bluesky profile, or "#tag@server" on Mastodon."""
    return workspace.sources.add(address.strip(), name=name)


@router.post("/sources/opml", dependencies=ONLINE)
def add_opml(workspace: Lent, content: Upload, report: bool = False) -> list[Source] | Subscribed:
    """Follow the feeds of an OPML file, sent as the body. It gives the new ones, or a `report`."""
    subscribed = workspace.sources.import_opml(content)
    return subscribed if report else list(subscribed.added)


@router.patch("/source", dependencies=ONLINE)
def pause_source(workspace: Lent, id: Text, paused: Annotated[bool, FIELD]) -> Source:
    """Pause a source, or resume it."""
    return (workspace.sources.pause if paused else workspace.sources.resume)(id)


@router.put("/source/name")
def rename_source(workspace: Lent, id: Text, name: Text) -> Source:
    """Give a source another name."""
    return workspace.sources.rename(id, name)


@router.post("/source/try", dependencies=ONLINE)
def try_source(workspace: Lent, id: Text) -> Source:
    """Read a source now. `GET /sources` shows how that went, once it has."""
    return workspace.sources.try_now(id)


@router.delete("/source")
def remove_source(workspace: Lent, id: str) -> Source:
    """Stop following a source. Its documents stay."""
    return workspace.sources.remove(id)


@router.get("/yields")
def yields(workspace: Lent) -> list[Yield]:
    """How much gets cited, by the source that each document names."""
    return workspace.desk.yields()
