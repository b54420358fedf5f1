"""Requiring a login, and the pages for signing in and out."""

from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citeworthy.model.errors import InputError, WorkspaceError
from citeworthy.web.api.routing import Failure, as_json
from citeworthy.web.authentication import ANONYMOUS, Authenticator, visitor_of
from citeworthy.web.guard import FEED_PATH, page_asked_for
from citeworthy.web.pool import Lent
from citeworthy.web.rendering import render, render_bare
from citeworthy.web.throttle import WINDOW_SECONDS, TooManyGuessesError

router = APIRouter(include_in_schema=False)

_SIGN_IN, _SIGN_OUT = "/sign-in", "/sign-out"
_LARGEST_FORM = 50_000
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_BASIC = {"WWW-Authenticate": 'Basic realm="Citeworthy", charset="UTF-8"'}
# Status 401 must name a scheme, and this one brings up no dialog in a browser.
_BEARER = {"WWW-Authenticate": 'Bearer realm="Citeworthy"'}
_RETRY = {"Retry-After": str(WINDOW_SECONDS)}


class RequireLogin:
    """ASGI middleware that notes each request's visitor, and turns away an unknown one."""

    def __init__(self, app: ASGIApp, authenticator: Authenticator) -> None:
        self._app = app
        self._authenticator = authenticator

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The sign-in page needs its styles, which are the same in every installation.
        if scope["type"] != "http" or scope["path"].startswith("/static/"):
            return await self._app(scope, receive, send)
        request, cookies = Request(scope), Response()

        async def send_with_cookies(message: Message) -> None:
            if message["type"] == "http.response.start":
                for cookie in cookies.headers.getlist("set-cookie"):
                    MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        try:
            refusal = await run_in_threadpool(self._refusal, request)
        except TooManyGuessesError as error:
            refusal = _failure(request, str(error), 429, _RETRY)
        except (InputError, WorkspaceError) as error:
            refusal = _failure(request, str(error), 400 if isinstance(error, InputError) else 503)
        if visitor_of(request).via == "password":
            self._authenticator.mark_browser(request, cookies)
        return await (refusal or self._app)(scope, receive, send_with_cookies)

    def _refusal(self, request: Request) -> Response | None:
        path, key = request.scope["path"], request.query_params.get("key")
        if path in (_SIGN_IN, _SIGN_OUT) and request.method == "POST":
            return None
        if path == FEED_PATH and key and self._authenticator.is_feed_key(key):
            return None
        visitor = request.state.visitor = self._authenticator.identify(request)
        if visitor.via == "no login" and any(name in request.headers for name in _PROXY_HEADERS):
            return _failure(request, "behind a proxy, the desk needs --url and a login", 403)
        return self._challenge(request) if visitor is ANONYMOUS else None

    def _challenge(self, request: Request) -> Response:
        path, has_password = request.scope["path"], bool(request.app.state.access.password)
        if has_password and (path == FEED_PATH or not self._authenticator.has_editors()):
            return _failure(request, "give the desk's password, with any user name", 401, _BASIC)
        if path == FEED_PATH:
            return _failure(request, "copy this feed's address from the desk again", 401, _BEARER)
        if path.startswith("/api/") or request.method != "GET":
            return _failure(request, "sign in, or send an API token that is valid", 401, _BEARER)
        if path == _SIGN_IN:
            return _form(request, "/", 200)
        return _form(request, page_asked_for(request), 401, _BEARER)


async def _fields(request: Request) -> dict[str, str]:
    if int(request.headers.get("content-length", 0)) > _LARGEST_FORM:
        raise HTTPException(413, "that form is too large")
    return dict(parse_qsl((await request.body()).decode(errors="replace")))


@router.get(_SIGN_IN)
def signed_in(request: Request) -> Response:
    """A browser that remembers the shared password goes on sending it, and may yet want a name."""
    if visitor_of(request).via == "password":
        return _form(request, "/", 200)
    return _redirect(request, "/")


@router.post(_SIGN_IN)
def sign_in(request: Request, fields: Annotated[dict[str, str], Depends(_fields)]) -> Response:
    """Check the form's name and password, and go on to the page that was asked for."""
    authenticator: Authenticator = request.app.state.authenticator
    name, then = fields.get("name", "").strip(), fields.get("next", "/")
    try:
        if not authenticator.verify(request, name, fields.get("password", "")):
            return _form(request, then, 401, _BEARER, name, "that name or password is wrong")
    except TooManyGuessesError as error:
        return _form(request, then, 429, _RETRY, name, str(error))
    response = _redirect(request, then)
    authenticator.sign_in(request, response, name)
    return response


@router.post(_SIGN_OUT)
def sign_out(request: Request) -> Response:
    """End this browser's session."""
    response = _redirect(request, _SIGN_IN)
    request.app.state.authenticator.sign_out(request, response)
    return response


@router.get("/account")
def account(request: Request, workspace: Lent) -> Response:
    """The visitor's password and tokens, and who else works here."""
    visitor = visitor_of(request)
    editor = workspace.editors.get(visitor.name) if visitor.has_account else None
    return render(
        request,
        workspace,
        "account",
        editor=editor,
        tokens=workspace.editors.tokens(editor.name) if editor else [],
        editors=workspace.editors.list(),
    )


def _form(
    request: Request,
    then: str,
    status: int,
    headers: dict[str, str] | None = None,
    name: str = "",
    error: str = "",
) -> Response:
    state = request.app.state
    response = render_bare(
        request,
        "sign_in",
        status,
        then=then,
        name=name,
        error=error,
        has_shared_password=bool(state.access.password),
        has_single_sign_on=bool(state.access.user_header),
    )
    response.headers.update(headers or {})
    return response


def _redirect(request: Request, page: str) -> Response:
    """To one of the desk's own pages, whatever the form held."""
    is_own = page.startswith("/") and page[1:2] not in ("/", "\\") and page.isprintable()
    return RedirectResponse(request.app.state.access.prefix + (page if is_own else "/"), 303)


def _failure(
    request: Request, message: str, status: int, headers: dict[str, str] | None = None
) -> Response:
    if request.scope["path"].startswith("/api/"):
        response = as_json(Failure(message), status)
    else:
        response = PlainTextResponse(f"{message[0].upper()}{message[1:]}.", status)
    response.headers.update(headers or {})
    return response
