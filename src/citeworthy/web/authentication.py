"""Finding out who a request is from: by a proxy's header, a token, a session or the password."""

import secrets
from base64 import b64decode
from hashlib import sha256
from hmac import compare_digest
from pathlib import Path
from threading import Lock
from typing import Annotated, Literal

from fastapi import Depends, Request, Response
from msgspec import Struct

from citeworthy.model.editors import TOKEN_PREFIX
from citeworthy.model.errors import InputError
from citeworthy.web.access import Access
from citeworthy.web.pool import WorkspacePool
from citeworthy.web.throttle import Throttle
from citeworthy.workspace.editors import Editors

GUESSES_A_MINUTE = 10
_GUESSES_UNDER_ALL_NAMES = 100
_MOST_KNOWN_CLIENTS = 1000


class Visitor(Struct, frozen=True):
    """Who is asking. `name` is empty with the shared password, and by default with no login."""

    via: Literal["nothing", "no login", "password", "session", "token", "proxy"]
    name: str = ""
    feed_key: str = ""

    @property
    def has_account(self) -> bool:
        """Whether this is a named editor in person, who may manage their password and tokens."""
        return self.via in ("session", "proxy") and bool(self.name)


ANONYMOUS = Visitor("nothing")


class Authenticator:
    """Checks credentials, and starts and ends sessions. Its methods block."""

    def __init__(self, path: Path, access: Access) -> None:
        self._access = access
        # Its own, so that it never holds the workspace whose inbox is ready for the next page.
        self._pool = WorkspacePool(path)
        self._throttle = Throttle()
        # A browser sends its cookies to every port, and another desk may be on the next one.
        self._cookie = f"citeworthy-{sha256(bytes(path.resolve())).hexdigest()[:8]}"
        self._known_browser = secrets.token_urlsafe(32)
        self._known_clients: set[tuple[str, bytes]] = set()
        self._checking_password = Lock()

    def close(self) -> None:
        """Let go of the workspace."""
        self._pool.close()

    def has_editors(self) -> bool:
        """Whether the workspace has named editors now."""
        with self._pool.lend() as workspace:
            return workspace.editors.any()

    def identify(self, request: Request) -> Visitor:
        """Who sent a request, or ANONYMOUS. Raises TooManyGuessesError."""
        with self._pool.lend() as workspace:
            return self._identify(request, workspace.editors)

    def is_feed_key(self, key: str) -> bool:
        """Whether a key is the shared password's, or an editor's."""
        with self._pool.lend() as workspace:
            return _same(key.encode(), self._access.feed_key) or workspace.editors.is_feed_key(key)

    def verify(self, request: Request, name: str, password: str) -> bool:
        """Whether this is an editor's password, or with no name the shared one."""
        if not name:
            return self._is_shared_password(request, b"", password.encode())
        address = _address(request)
        with self._pool.lend() as workspace:
            return self._throttle.check(
                {
                    (address, "editor", name.casefold()): GUESSES_A_MINUTE,
                    (address, "editors"): _GUESSES_UNDER_ALL_NAMES,
                },
                lambda: workspace.editors.verify(name, password) is not None,
            )

    def sign_in(self, request: Request, response: Response, name: str) -> None:
        """Start a session for someone who is verified, in place of the browser's former one."""
        self._end_session(request)
        hours, salt = self._access.session_hours, self._access.feed_key
        with self._pool.lend() as workspace:
            secret = workspace.editors.start_session(name, hours=hours, salt=salt)
        self._set_cookie(request, response, secret, round(hours * 3600))

    def sign_out(self, request: Request, response: Response) -> None:
        """End the browser's session."""
        self._end_session(request)
        self._set_cookie(request, response, "", 0)

    def mark_browser(self, request: Request, response: Response) -> None:
        """Note that a browser knows the shared password, so that no guessing locks it out."""
        if not self._is_known_browser(request):
            self._set_cookie(request, response, self._known_browser, None)

    def _identify(self, request: Request, editors: Editors) -> Visitor:
        access = self._access
        if name := self._name_from_proxy(request):
            name = editors.get_or_add(name).name
            return Visitor("proxy", name, editors.feed_key(name))
        user, secret = _credentials(request.headers.get("authorization", ""))
        if secret.startswith(TOKEN_PREFIX.encode()):
            if owner := editors.name_of_token(secret.decode("latin-1")):
                return Visitor("token", owner, editors.feed_key(owner))
            if not access.password.startswith(TOKEN_PREFIX):
                return ANONYMOUS
        if cookie := request.cookies.get(self._cookie):
            owner = editors.name_of_session(cookie, salt=access.feed_key)
            if owner is not None:
                return Visitor("session", owner, editors.feed_key(owner) or access.feed_key)
        if not (access.password or access.is_shared or editors.any()):
            return Visitor("no login", access.editor)
        if secret and access.password and self._is_shared_password(request, user, secret):
            return Visitor("password", "", access.feed_key)
        return ANONYMOUS

    def _name_from_proxy(self, request: Request) -> str:
        if not self._access.believes(request.state.peer):
            return ""
        names = request.headers.getlist(self._access.user_header)
        # A proxy that adds its header to the visitor's own leaves no telling which is whose.
        if len(names) > 1:
            raise InputError(f"the proxy must replace {self._access.user_header}, not add to it")
        try:
            return "".join(names).encode("latin-1").decode().strip()
        except UnicodeDecodeError:
            raise InputError(f"the proxy must send {self._access.user_header} as UTF-8") from None

    def _is_shared_password(self, request: Request, user: bytes, given: bytes) -> bool:
        """A client that has given it before is not held to what others at its address guess."""
        address, password = _address(request), self._access.password
        if self._is_known_browser(request):
            return _same(given, password)
        client = (address, user)
        # One at a time, since a right password counts as wrong while it is being checked.
        with self._checking_password:
            key = client if client in self._known_clients else address
            is_right = self._throttle.check({key: GUESSES_A_MINUTE}, lambda: _same(given, password))
            if is_right and len(self._known_clients) < _MOST_KNOWN_CLIENTS:
                self._known_clients.add(client)
        return is_right

    def _is_known_browser(self, request: Request) -> bool:
        return _same(request.cookies.get(self._cookie, "").encode(), self._known_browser)

    def _end_session(self, request: Request) -> None:
        if cookie := request.cookies.get(self._cookie):
            with self._pool.lend() as workspace:
                workspace.editors.end_session(cookie, salt=self._access.feed_key)

    def _set_cookie(
        self, request: Request, response: Response, value: str, seconds: int | None
    ) -> None:
        page = request.headers.get("origin") or self._access.url or str(request.url)
        response.set_cookie(
            self._cookie,
            value,
            max_age=seconds,
            path=self._access.prefix or "/",
            secure=page.startswith("https:"),
            httponly=True,
            samesite="lax",
        )


def visitor_of(request: Request) -> Visitor:
    """Who the request was found to be from."""
    visitor: Visitor = getattr(request.state, "visitor", ANONYMOUS)
    return visitor


async def _editor_name(request: Request) -> str:
    return visitor_of(request).name


EditorName = Annotated[str, Depends(_editor_name)]


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def _same(given: bytes, secret: str) -> bool:
    return bool(secret) and compare_digest(given, secret.encode())


def _credentials(authorization: str) -> tuple[bytes, bytes]:
    """The user name and secret of an Authorization header. A bearer has no name."""
    scheme, _, credentials = authorization.partition(" ")
    if scheme.lower() == "bearer":
        return b"", credentials.encode("latin-1")
    try:
        user, _, secret = b64decode(credentials).partition(b":")
    except ValueError:
        return b"", b""
    return user, secret
