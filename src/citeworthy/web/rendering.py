"""Templates, and the ways in which they put values into words."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from citeworthy.formats.exports import FORMATS
from citeworthy.formats.exports.citations import publication_of
from citeworthy.model.clock import wall_clock
from citeworthy.model.records import Document, Grade, Target, Tie, author_of
from citeworthy.model.results import ADVICE
from citeworthy.text.passages import opening
from citeworthy.text.urls import site_of
from citeworthy.web.access import origin_of
from citeworthy.web.authentication import ANONYMOUS, visitor_of
from citeworthy.web.guard import FEED_PATH
from citeworthy.workspace import Workspace

_ACTIONS: dict[Grade, str] = {
    "vital": "Cite",
    "useful": "Useful",
    "neutral": "Skip",
    "garbage": "Wrong entity",
}
_VERDICTS: dict[Grade, str] = _ACTIONS | {"vital": "Cited", "neutral": "Skipped"}
_GROUNDS = {
    "article": "is one of the story's articles",
    "link": "links to the story",
    "reply": "replies to a post about it",
    "quote": "quotes a post about it",
    "thread": "is in a thread about it",
    "query": "matches the query",
    "topic": "is on the subject",
    "similar": "uses similar words",
    "author": "is by someone who writes about it",
}
_TARGETS_BESIDE = 20


def render(request: Request, workspace: Workspace, page: str, **values: Any) -> HTMLResponse:
    """A page, with the editor's targets beside it."""
    waiting, recent = workspace.unjudged(), workspace.desk.recent_counts()
    targets = sorted(workspace.targets(formed=False), key=lambda target: target.name.casefold())
    busiest = set(
        sorted(waiting, key=lambda id: (-recent.get(id, 0), -waiting[id]))[:_TARGETS_BESIDE]
    )
    chosen = sorted(targets, key=lambda target: target.id not in busiest)[:_TARGETS_BESIDE]
    beside: list[Target] = sorted(chosen, key=lambda target: target.name.casefold())
    labels = workspace.labels()
    values["named"] = lambda target: labels.get(target.id, target.name)
    return render_bare(
        request, page, targets=targets, beside=beside, waiting=waiting, recent=recent, **values
    )


def render_bare(request: Request, page: str, status: int = 200, **values: Any) -> HTMLResponse:
    """A page that asks nothing of the workspace."""
    state, visitor = request.app.state, visitor_of(request)
    shared = {
        "page": page,
        "link": partial(_link, state.access.prefix),
        "feed": partial(feed_address, request),
        "is_demo": state.is_demo,
        "visitor": visitor,
        "last_event": getattr(request.state, "last_event", None),
        "failures": {} if visitor is ANONYMOUS else state.failures.copy(),
        "targets": [],
        "beside": [],
        "removed_ids": (),
        "waiting": {},
        "recent": {},
        "target": None,
    }
    return HTMLResponse(_TEMPLATES.get_template(f"{page}.html").render(shared | values), status)


def feed_address(request: Request, target: str | None, which: str, *, key: bool = True) -> str:
    """The whole address of an Atom feed."""
    access = request.app.state.access
    root = access.url or f"{request.url.scheme}://{request.url.netloc}"
    feed_key = visitor_of(request).feed_key if key else ""
    return _link(root, FEED_PATH, target=target, which=which, key=feed_key)


def _link(root: str, path: str, /, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
    return root + path + (given and f"?{given}")


def _web(address: str) -> str:
    """The address if it may be clicked, and else nothing."""
    return (
        address
        if address.lower().startswith(("http://", "https://")) and origin_of(address)
        else ""
    )


def _has_subject_of(document: Document, target: Target) -> bool:
    """Whether its title only repeats a story's name, as those of a thread's posts do."""
    return target.kind == "story" and document.title.removeprefix("Re: ") == target.name


def _in_words(labels: dict[Grade, str], target: Target) -> dict[Grade, str]:
    return labels | {"garbage": "Off topic"} if target.kind != "entity" else labels


def _grounds(ties: Iterable[Tie]) -> str:
    said = (f"has {t.detail}" if t.how == "tag" else _GROUNDS[t.how] for t in ties)
    return f"Here because it {' and '.join(dict.fromkeys(said))}"


def _day(day: date) -> str:
    return f"{day.day} {day:%b} {day.year}"


def _when(time: datetime) -> str:
    minutes = (wall_clock.utc() - time).total_seconds() // 60
    if 0 <= minutes < 24 * 60:
        hours = minutes // 60
        return (
            f"{hours:.0f} h ago" if hours else f"{minutes:.0f} min ago" if minutes else "just now"
        )
    # The calendar's first and last days have no place in some zones.
    local = time.astimezone() if 1970 < time.year < 3000 else time
    return f"{_day(local)}, {local:%H:%M}" if abs(minutes) < 7 * 24 * 60 else _day(local)


def _counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def _percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


_TEMPLATES = Environment(
    loader=PackageLoader("citeworthy.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {
    "actions": partial(_in_words, _ACTIONS),
    "verdicts": partial(_in_words, _VERDICTS),
    "ADVICE": ADVICE,
    "FORMATS": FORMATS,
}
_TEMPLATES.tests["subject_of"] = _has_subject_of
_TEMPLATES.filters |= {
    "web": _web,
    "site": site_of,
    "author": author_of,
    "publication": publication_of,
    "grounds": _grounds,
    "day": _day,
    "last_day": lambda end: (end - timedelta(seconds=1)).astimezone().date(),
    "when": _when,
    "counted": _counted,
    "percent": _percent,
    "opening": opening,
    "number": "{:,}".format,
    "sentence": lambda text: text[:1].upper() + text[1:],
}
