"""The WebSocket client, with the user agent, limits and address guard of the HTTP client."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from websockets.exceptions import (
    ConnectionClosed,
    ConnectionClosedOK,
    InvalidStatus,
    WebSocketException,
)
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Subprotocol

from citeworthy.connectors.http.client import user_agent
from citeworthy.connectors.http.failures import plain_cause
from citeworthy.connectors.http.guard import is_proxied, public_addresses
from citeworthy.connectors.http.rate_limits import retry_time
from citeworthy.connectors.http.tokens import bearer
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import NetworkError, StatusError

LARGEST_MESSAGE = 2_000_000
_MOST_MESSAGES = 1_000
_MOST_BYTES = 4_000_000
# The library would log each header, the token among them, and a traceback for each broken link.
_SILENT = logging.Logger(__name__, logging.CRITICAL + 1)


class ClosedError(NetworkError):
    """The other side ended the connection in good order."""


class WebSocket:
    """An open connection."""

    def __init__(self, connection: ClientConnection, host: str) -> None:
        self._connection = connection
        self._host = host

    def receive(self, seconds: float) -> list[bytes]:
        """The messages of the next seconds, or a batch as soon as it is full.

        Raises NetworkError when the connection is gone, once all that came has been returned.
        """
        messages: list[bytes] = []
        size, deadline = 0, time.monotonic() + seconds
        while len(messages) < _MOST_MESSAGES and size < _MOST_BYTES:
            if (left := deadline - time.monotonic()) <= 0:
                break
            try:
                messages.append(self._connection.recv(left, decode=False))
            except TimeoutError:
                break
            except ConnectionClosed as error:
                if messages:
                    break
                if isinstance(error, ConnectionClosedOK):
                    raise ClosedError(f"{self._host} closed the connection") from None
                raise NetworkError(f"the connection to {self._host} broke: {error}") from None
            size += len(messages[-1])
        return messages


class _ConnectionWithoutRedirects(ClientConnection):
    """The library would follow a redirect anywhere; an error of our own keeps it from that."""

    def handshake(self, *arguments: Any, **options: Any) -> None:
        try:
            super().handshake(*arguments, **options)
        except InvalidStatus as error:
            response, status = error.response, error.response.status_code
            headers = {name.lower(): value for name, value in response.headers.raw_items()}
            raise StatusError(
                f"{self.protocol.uri.host} answered {status} in place of a stream",
                status,
                bytes(response.body or b""),
                retry_at=retry_time(headers, wall_clock.now()) if status in (429, 503) else None,
            ) from None


@contextmanager
def open_websocket(
    url: str, *, trusted: str, token: str = "", subprotocols: Sequence[str] = ()
) -> Iterator[WebSocket]:
    """Connect. Only the host of `trusted`, which the user gave, may be private or local."""
    parts = urlsplit(url)
    host = parts.hostname or ""
    pinned: dict[str, Any] = {}
    try:
        if host != urlsplit(trusted).hostname:
            address = public_addresses(host)[0]
            if not is_proxied(host, parts.scheme, "https", "socks"):
                pinned["address"] = (address, parts.port or (443 if parts.scheme == "wss" else 80))
        with connect(
            url,
            additional_headers=bearer(token),
            user_agent_header=user_agent(),
            subprotocols=[Subprotocol(each) for each in subprotocols] or None,
            open_timeout=30,
            # While catching up, the answer to a ping waits behind all the unread messages. The
            # library would then give up, or with no timeout ping without pause until it blocks.
            ping_interval=None,
            close_timeout=0.5,
            max_size=LARGEST_MESSAGE,
            logger=_SILENT,
            create_connection=_ConnectionWithoutRedirects,
            **pinned,
        ) as connection:
            yield WebSocket(connection, host)
    except (OSError, WebSocketException) as error:
        raise NetworkError(f"cannot connect to {host}: {plain_cause(error)}") from None
