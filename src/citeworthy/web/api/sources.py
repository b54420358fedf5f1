"""The live sources. Those that need a token are added at the command line, which names it."""

from typing import Annotated

from citeworthy.model.results import Yield
from citeworthy.model.sources import Source, SourceStatus
from citeworthy.web.api.routing import FIELD, Routes, Text, Upload
from citeworthy.web.pool import ONLINE, Lent

router = Routes("Sources")


@router.get("/sources")
def sources(workspace: Lent) -> list[SourceStatus]:
    """Each source, with its health."""
    return workspace.sources.list()


@router.post("/sources", dependencies=ONLINE)
def add_source(workspace: Lent, address: Text, name: Text = "") -> Source:
    """Follow a site, a feed, "bluesky", a Bluesky profile, or "#tag@server" on Mastodon."""
    return workspace.sources.add(address.strip(), name=name)


@router.post("/sources/opml", dependencies=ONLINE)
def add_opml(workspace: Lent, content: Upload) -> list[Source]:
    """Follow the feeds of an OPML file, sent as the body. The answer has the new ones."""
    return workspace.sources.add_opml(content)


@router.patch("/source", dependencies=ONLINE)
def pause_source(workspace: Lent, id: Text, paused: Annotated[bool, FIELD]) -> Source:
    """Pause a source, or resume it."""
    return (workspace.sources.pause if paused else workspace.sources.resume)(id)


@router.delete("/source")
def remove_source(workspace: Lent, id: str) -> Source:
    """Stop following a source. Its documents stay."""
    return workspace.sources.remove(id)


@router.get("/yields")
def yields(workspace: Lent) -> list[Yield]:
    """How much gets cited, by the source that each document names."""
    return workspace.desk.yields()
