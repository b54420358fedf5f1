"""Sparing each host: one request at a time, a pause between them, none while it asks for rest."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from threading import Lock

from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import NetworkError, UnreachedError
from citeworthy.model.records import DAY

_LONGEST_REST = 7 * DAY
_HOSTS_REMEMBERED = 1_000


def http_date(text: str) -> float | None:
    """An HTTP date as Unix time, if it is one."""
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date.replace(tzinfo=date.tzinfo or UTC).timestamp()


def retry_time(headers: Mapping[str, str], now: float) -> float | None:
    """When to come back, by `Retry-After` or by the reset headers of X, Bluesky and Mastodon."""
    given: float | None
    if after := headers.get("retry-after", "").strip():
        given = now + float(after) if after.isdecimal() else http_date(after)
    else:
        names = ("x-rate-limit-reset", "ratelimit-reset", "x-ratelimit-reset")
        reset = next((headers[name] for name in names if name in headers), "")
        try:
            given = float(reset) if reset.isdecimal() else datetime.fromisoformat(reset).timestamp()
        except ValueError:
            given = None
    return None if given is None else min(given, now + _LONGEST_REST)


class _Host:
    def __init__(self) -> None:
        self.turn = Lock()
        self.users = 0
        self.pause_until = 0.0
        self.rest_until = 0.0


class Hosts:
    """What is owed to each host. Threads may share it."""

    def __init__(self) -> None:
        self._hosts: dict[str, _Host] = {}
        self._lock = Lock()

    @contextmanager
    def turn(self, name: str, pause: float) -> Iterator[None]:
        """Wait for a host to be free. Raises NetworkError at once while it is resting."""
        with self._lock:
            if len(self._hosts) > _HOSTS_REMEMBERED:
                now = wall_clock.now()
                self._hosts = {
                    key: host
                    for key, host in self._hosts.items()
                    if host.users or max(host.rest_until, host.pause_until) > now
                }
            host = self._hosts.setdefault(name, _Host())
            host.users += 1
        try:
            with host.turn:
                if host.rest_until > wall_clock.now():
                    until = f"{datetime.fromtimestamp(host.rest_until, UTC):%Y-%m-%d %H:%M:%S} UTC"
                    message = f"{name} asked for no requests until {until}"
                    raise UnreachedError(message, retry_at=host.rest_until)
                time.sleep(min(pause, max(0.0, host.pause_until - wall_clock.now())))
                try:
                    yield
                except NetworkError as error:
                    host.rest_until = error.retry_at or 0.0
                    raise
                finally:
                    host.pause_until = wall_clock.now() + pause
        finally:
            with self._lock:
                host.users -= 1
