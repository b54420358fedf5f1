"""Listening, and running the desk until it is stopped."""

import socket
import sys
from pathlib import Path

import uvicorn

from citeworthy.model.errors import InputError
from citeworthy.web.access import Access
from citeworthy.web.app import create_app
from citeworthy.web.background import working

# SQLite and NumPy give up the interpreter's lock at every call. While another thread grades, a
# request waits this long to get it back each time, and the usual 5 ms would add up to seconds.
_SWITCH_SECONDS = 0.0001


class DeskServer:
    """The desk on one workspace. It listens from the moment it is made; port 0 is any free one."""

    def __init__(self, path: Path, access: Access, port: int, *, is_demo: bool = False) -> None:
        self._path = path
        self._app = create_app(path, access, is_demo=is_demo)
        family = socket.AF_INET6 if ":" in access.host else socket.AF_INET
        try:
            self._socket = socket.create_server((access.host, port), family=family)
        except OSError as error:
            cause = (error.strerror or str(error)).partition(" (")[0]
            raise InputError(
                f"cannot listen on {access.host}, port {port}: {cause}; try another --port"
            ) from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(access.host, access.host)
        host = f"[{host}]" if ":" in host else host
        self.url = f"http://{host}:{self._socket.getsockname()[1]}{access.prefix}/"
        config = uvicorn.Config(
            self._app,
            log_level="warning",
            ws="none",
            # The application does this itself, once it has noted who really connected.
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Serve, with the background work, until a signal comes or `stop` is called."""
        state, usual = self._app.state, sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            # The libraries load here, rather than in several threads at once.
            with state.pool.lend() as workspace:
                workspace.inbox(wait=False)
            with working(self._path, state.failures, online=not state.is_demo):
                self._server.run([self._socket])
        finally:
            sys.setswitchinterval(usual)
            self._socket.close()
            state.pool.close()
            state.authenticator.close()

    def stop(self) -> None:
        """Make `run` return, from another thread."""
        self._server.should_exit = True
