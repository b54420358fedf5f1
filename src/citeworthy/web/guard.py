"""What every request must pass, and the headers that every answer gets."""

from html import escape
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citeworthy.web.access import Access

LARGEST_UPLOAD = 50_000_000
LARGEST_IMPORT = 2_000_000_000
FEED_PATH = "/feed.atom"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "private, no-cache",
}
_REFUSAL = (
    '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">'
    '<meta name="color-scheme" content="light dark"><title>Citeworthy</title>'
    '<p>Requests from other sites are refused. <a href="{}">Open the desk</a></p></html>'
)


class Guard:
    """ASGI middleware that refuses other hosts, other sites and large uploads."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # Some proxies pass the public path on, and some take it off.
        if f"{scope['path']}/".startswith(f"{self._access.prefix}/"):
            scope["path"] = scope["path"].removeprefix(self._access.prefix) or "/"

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope)
        # Further in, `client` is whoever a proxy says that it speaks for.
        request.state.peer = request.client.host if request.client else ""
        refusal = self._stranger(request) or _too_large(request)
        return await (refusal or self._app)(scope, receive, send_with_headers)

    def _stranger(self, request: Request) -> Response | None:
        headers, access = request.headers, self._access
        host = headers.get("host", "")
        if not access.answers_to(host):
            return PlainTextResponse(
                "Unknown host. Behind a proxy, start the desk with --url.", 403
            )
        page = headers.get("origin") or headers.get("referer")
        is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if is_foreign or (page and not access.is_own_page(page, host)):
            # Even a link: a page that opened the desk under one's typing would have it judge.
            address = escape(access.prefix + page_asked_for(request))
            return HTMLResponse(_REFUSAL.format(address), 403)
        return None


def page_asked_for(request: Request) -> str:
    """Where a followed link was to lead, or the inbox if that is no page."""
    path, query = request.scope["path"].lstrip("/"), request.scope["query_string"]
    if request.method != "GET" or path.startswith("api/"):
        return "/"
    return f"/{quote(path)}" + (f"?{quote(query, safe='%&=+')}" if query else "")


def _too_large(request: Request) -> Response | None:
    if "transfer-encoding" in request.headers:
        return PlainTextResponse("A request's body needs a Content-Length.", 411)
    # Only an import is written to disk as it comes.
    largest = LARGEST_IMPORT if request.scope["path"] == "/api/imports" else LARGEST_UPLOAD
    if int(request.headers.get("content-length", 0)) > largest:
        return PlainTextResponse(f"A file may be {largest // 10**6:,} MB at most.", 413)
    return None
