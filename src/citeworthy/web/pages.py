"""The pages, and the Atom feeds."""

from collections.abc import Iterable
from functools import partial
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError, NotFoundError, QueryError
from citeworthy.model.publishing import Which
from citeworthy.model.records import GRADES, Grade
from citeworthy.model.results import Entry
from citeworthy.model.stories import Story
from citeworthy.model.tags import Suggestion
from citeworthy.web.charts import timeline_chart, uptake_chart
from citeworthy.web.filters import MOST_ENTRIES, PAGE, Filters
from citeworthy.web.guard import FEED_PATH
from citeworthy.web.pool import Lent
from citeworthy.web.rendering import feed_address, render
from citeworthy.workspace import Workspace

router = APIRouter(include_in_schema=False)

_SOURCES_OFFERED = 200
_STORIES = 13
_CITED_ON_TARGET = 8
_CITED: tuple[Grade, ...] = ("vital", "useful")

Skip = Annotated[int, Query(ge=0, le=10**9)]


@router.get("/")
def inbox(request: Request, workspace: Lent, filters: Annotated[Filters, Query()]) -> Response:
    """The inbox; or the first steps, while there is nothing that could fill it."""
    entries = filters.entries(workspace)
    if not entries and not filters.changed and not _is_set_up(workspace):
        return start(request, workspace)
    sources = workspace.desk.counts("source")
    busiest = sorted(sources, key=lambda source: -sources[source])[:_SOURCES_OFFERED]
    return render(
        request,
        workspace,
        "inbox",
        target=filters.target and workspace.target(filters.target),
        filters=filters,
        states=[each.state for each in workspace.sources.list(counts=False)],
        entries=entries,
        inferred=_inferred(workspace, entries),
        sources=sorted({*busiest, filters.source or ""} - {""}, key=str.casefold),
        languages=sorted({*workspace.desk.counts("lang"), filters.lang or ""} - {""}),
        more=min(filters.limit + PAGE, MOST_ENTRIES) if len(entries) == filters.limit else 0,
        is_indexing=bool(filters.q) and workspace.desk.is_indexing(),
    )


@router.get("/start")
def start(request: Request, workspace: Lent) -> Response:
    """First run."""
    return render(
        request,
        workspace,
        "start",
        sources=workspace.sources.list(counts=False),
        has_documents=workspace.desk.has_documents(),
        looks_like_topic=workspace.profiles.looks_like_topic,
        contact=workspace.profiles.configure().contact,
    )


@router.get("/watching")
def watching(request: Request, workspace: Lent) -> Response:
    """All targets, and the form for a new one."""
    return render(
        request,
        workspace,
        "watching",
        contact=workspace.profiles.configure().contact,
        with_page=set(workspace.pages.targets()),
        page_failures=workspace.pages.failures(),
        removed=workspace.removed.list(),
    )


@router.get("/page")
def page(
    request: Request,
    workspace: Lent,
    id: str,
    accept: Annotated[tuple[str, ...], Query()] = (),
    limit: Annotated[int, Query(ge=1, le=MOST_ENTRIES)] = 20,
) -> Response:
    """The outline of a target's page with its pending updates, and a patch of those accepted."""
    found, pending, patch, refusal = workspace.target(id), None, None, ""
    if found.id in workspace.pages.targets():
        pending = workspace.pages.updates(found.id, limit=limit, wait=False)
    if pending and accept:
        try:
            patch = workspace.pages.patch(found.id, accept, limit=limit, wait=False)
        except (InputError, NotFoundError) as error:
            refusal = str(error)
    return render(
        request,
        workspace,
        "page",
        target=found,
        pending=pending,
        patch=patch,
        refusal=refusal,
        lacks_verdicts=workspace.pages.verdicts.needs_contact(found.id),
        accepted=accept,
        limit=limit,
        chosen=urlencode({"id": found.id, "limit": limit, "accept": accept}, doseq=True),
        contact=workspace.profiles.configure().contact,
    )


@router.get("/target")
def target(
    request: Request, workspace: Lent, id: str, name: str = "", back: bool = False
) -> Response:
    """A target's screen. `name` is one to try out, and `back` that it had been removed."""
    if successor := workspace.stories.successor(id):
        return RedirectResponse(f"?{urlencode({'id': successor})}", 303)
    if removed := workspace.removed.get(id):
        cited = workspace.judged(id, grades=_CITED, limit=_CITED_ON_TARGET)
        values = {"target": removed.target, "removed": removed, "cited": cited}
        return render(request, workspace, "removed", **values)
    profile = workspace.profiles.show(id)
    found = profile.target
    story = workspace.stories.get(found.id) if found.kind == "story" else None
    return render(
        request,
        workspace,
        "target",
        target=found,
        profile=profile,
        is_back=back,
        looks_like_topic=workspace.profiles.looks_like_topic,
        story=story,
        alike=workspace.stories.alike(found.id) if story else [],
        inferred=_inferred(workspace, _picks([story] if story else [])),
        chart=timeline_chart(workspace.desk.timeline(found.id)),
        cited=workspace.judged(found.id, grades=_CITED, limit=_CITED_ON_TARGET),
        own_tags=workspace.tags.own(found.id),
        preview=workspace.profiles.preview(name, found.id, sure=True) if name.strip() else None,
        contact=workspace.profiles.configure().contact,
    )


@router.get("/query")
def query(request: Request, workspace: Lent, id: str = "", query: str | None = None) -> Response:
    """Trying a query, for a target or a new topic, and then saving it."""
    found, preview, mistake = workspace.target(id) if id else None, None, None
    if query is None:
        query = found.query if found else ""
    if query.strip():
        try:
            preview = workspace.profiles.preview_query(query, id or None)
        except QueryError as error:
            mistake = error
    return render(
        request, workspace, "query", target=found, query=query, preview=preview, mistake=mistake
    )


@router.get("/stories")
def stories(
    request: Request, workspace: Lent, show: Literal["open", "closed"] = "open", skip: Skip = 0
) -> Response:
    """The front page, and those after it."""
    counts = dict(zip(("open", "closed"), workspace.stories.count(), strict=True))
    skip = _within(skip, counts[show], _STORIES)
    listed = workspace.stories.rising if show == "open" else workspace.stories.closed
    shown = listed(limit=_STORIES, picks=2, offset=skip)
    return render(
        request,
        workspace,
        "stories",
        stories=shown,
        inferred=_inferred(workspace, _picks(shown)),
        showing=show,
        counts=counts,
        skip=skip,
        page_size=_STORIES,
    )


@router.get("/cited")
def cited(
    request: Request,
    workspace: Lent,
    target: str = "",
    show: Literal["cited", "all"] = "cited",
    skip: Skip = 0,
) -> Response:
    """What has been cited, or all that has been judged."""
    grades = GRADES if show == "all" else _CITED
    found = workspace.target(target, or_removed=True) if target else None
    listed = partial(workspace.judged, found.id if found else None, grades=grades)
    judged = listed(limit=PAGE + 1, offset=skip)
    if skip and not judged:
        before = listed(limit=skip)
        skip = _within(skip, len(before), PAGE)
        judged = before[skip:]
    return render(
        request,
        workspace,
        "cited",
        target=found,
        removed_ids={each.target.id for each in workspace.removed.list()},
        judged=judged[:PAGE],
        show=show,
        newer=max(0, skip - PAGE) if skip else None,
        older=skip + PAGE if len(judged) > PAGE else None,
    )


@router.get("/reference")
def reference(request: Request, workspace: Lent, document: str) -> Response:
    """One reference, and the forms that correct it."""
    references = workspace.publishing.references
    found = references.get(document)
    return render(
        request,
        workspace,
        "reference",
        written=references.write(found.document),
        reference=references.get(found.document),
        document=workspace.document(found.document),
        site_names=references.site_names(),
        wayback=references.use_wayback(),
    )


@router.get("/publish")
def publish(request: Request, workspace: Lent) -> Response:
    """Downloads, feeds, digests, and learning from what was published."""
    return render(request, workspace, "publish", digests=workspace.publishing.digests.schedules())


@router.get("/sources")
def sources(request: Request, workspace: Lent) -> Response:
    """The sources' health and yield, and the mutes."""
    return render(
        request,
        workspace,
        "sources",
        sources=sorted(workspace.sources.list(), key=lambda each: each.state != "failing"),
        now=wall_clock.utc(),
        yields=workspace.desk.yields(),
        mutes=workspace.desk.mutes(),
        marked=workspace.pages.verdicts.marked(),
        source_lists=workspace.pages.verdicts.lists(),
    )


@router.get("/quality")
def quality(request: Request, workspace: Lent) -> Response:
    """How the suggestions fare, and what the ranker relies on."""
    uptake = workspace.desk.uptake()
    return render(
        request,
        workspace,
        "quality",
        uptake=uptake,
        chart=uptake_chart(uptake),
        reliance=workspace.desk.reliance(),
        settings=workspace.configure(),
    )


@router.get("/api")
def api(request: Request, workspace: Lent) -> Response:
    """The OpenAPI document, for reading."""
    return render(request, workspace, "api", openapi=request.app.openapi())


@router.get(FEED_PATH)
def feed(
    request: Request, workspace: Lent, target: str = "", which: Which = "suggested"
) -> Response:
    """The Atom feed of one target, or of all."""
    address = feed_address(request, target, which, key=False)
    file = workspace.publishing.feed(target or None, which=which, address=address, wait=False)
    return Response(file.content, media_type=file.media_type)


def _within(skip: int, total: int, size: int) -> int:
    """Where a page begins. One that has been emptied gives way to the last."""
    return skip if skip < total else max(0, total - 1) // size * size


def _is_set_up(workspace: Workspace) -> bool:
    has_source = workspace.desk.has_documents() or workspace.sources.list(counts=False)
    return bool(has_source and workspace.targets(formed=False))


def _picks(stories: Iterable[Story]) -> list[Entry]:
    return [pick.entry for story in stories for pick in story.picks]


def _inferred(workspace: Workspace, entries: Iterable[Entry]) -> dict[str, list[Suggestion]]:
    return workspace.tags.inferred([entry.document.id for entry in entries])
