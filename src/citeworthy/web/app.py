"""The web application: its routes, and how errors are told."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from citeworthy.model.editions import EditConflictError
from citeworthy.model.errors import (
    CiteworthyError,
    InputError,
    NetworkError,
    NotFoundError,
    WorkspaceError,
)
from citeworthy.model.judgments import ConflictError
from citeworthy.model.profiles import AmbiguousError
from citeworthy.web import edition_pages, login, pages, setup_pages
from citeworthy.web.access import Access
from citeworthy.web.api import ROUTERS
from citeworthy.web.api.routing import Failure, as_json, describe
from citeworthy.web.authentication import Authenticator
from citeworthy.web.guard import Guard
from citeworthy.web.imports import Imports
from citeworthy.web.pool import WorkspacePool
from citeworthy.web.rendering import render_bare
from citeworthy.web.throttle import TooManyGuessesError

_STATUSES = {
    NotFoundError: 404,
    ConflictError: 409,
    EditConflictError: 409,
    TooManyGuessesError: 429,
    NetworkError: 502,
    WorkspaceError: 503,
}


class _Desk(FastAPI):
    def openapi(self) -> dict[str, Any]:
        return self.openapi_schema or describe(super().openapi(), ROUTERS)


def create_app(path: Path, access: Access | None = None, *, is_demo: bool = False) -> FastAPI:
    """The desk as an ASGI application, without the background work."""
    access = access or Access()
    authenticator = Authenticator(path, access)
    if access.is_shared and not (
        access.password or access.user_header or authenticator.has_editors()
    ):
        authenticator.close()
        raise InputError(
            "serving beyond this machine needs a password: add an editor with "
            "`citeworthy editor add NAME`, or set a shared one in CITEWORTHY_PASSWORD, "
            "or in a private file that CITEWORTHY_PASSWORD_FILE names"
        )
    # FastAPI's own documentation pages load their scripts from other sites.
    app = _Desk(
        title="Citeworthy",
        version=version("citeworthy"),
        servers=[{"url": access.prefix or "/"}],
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.state.pool, app.state.access = WorkspacePool(path), access
    app.state.imports = Imports(path)
    app.state.is_demo, app.state.failures = is_demo, {}
    app.state.authenticator = authenticator
    for router in (*ROUTERS, pages.router, edition_pages.router, setup_pages.router, login.router):
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    # The last added is the first that a request meets.
    app.add_middleware(login.RequireLogin, authenticator=authenticator)
    proxies = [str(network) for network in access.proxies] or ["127.0.0.1", "::1"]
    app.add_middleware(ProxyHeadersMiddleware, trusted_hosts=proxies)
    app.add_middleware(Guard, access=access)
    for kind in (CiteworthyError, RequestValidationError, HTTPException, UnicodeEncodeError):
        app.add_exception_handler(kind, _tell)
    return app


def _tell(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        causes = (f"{each['loc'][-1]}: {each['msg']}" for each in error.errors()[:5])
        status, message = 400, "; ".join(causes)
    else:
        status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 400)
        message = str(error).encode(errors="replace").decode()
    if not request.scope["path"].startswith("/api/"):
        return render_bare(request, "error", status, message=message)
    if isinstance(error, AmbiguousError):
        return as_json(Failure(error.cause, error.choices), status)
    if isinstance(error, ConflictError):
        return as_json(Failure(message, standing=error.standing), status)
    if isinstance(error, EditConflictError):
        return as_json(Failure(message, text=error.text), status)
    return as_json(Failure(message), status)
