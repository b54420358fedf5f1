"""Rate limits: reading them from headers, and when each host may next be asked."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from threading import Lock

from msgspec import Struct, field

from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import NetworkError, UnreachedError
from citeworthy.model.records import DAY

_LONGEST_REST = 7 * DAY
# Chat services ask for pauses of about a second between messages.
_LONGEST_SLEEP = 5.0
_HOSTS_REMEMBERED = 1_000
_NUMBER = re.compile(r"[0-9]{1,15}(\.[0-9]+)?")
_SMALLEST_UNIX_TIME = 10**9
_PREFIXES = ("x-rate-limit", "ratelimit", "x-ratelimit")


def http_date(text: str) -> float | None:
    """An HTTP date as Unix time, if it is one."""
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date.replace(tzinfo=date.tzinfo or UTC).timestamp()


def retry_time(headers: Mapping[str, str], now: float) -> float | None:
    """The Unix time at which to try again, by `Retry-After` or else by a reset header."""
    after = headers.get("retry-after", "").strip()
    given = now + float(after) if _NUMBER.fullmatch(after) else http_date(after)
    if given is None:
        given = _reset_time(_limit_header(headers, "reset"), now)
    return None if given is None else min(given, now + _LONGEST_REST)


def exhausted_until(headers: Mapping[str, str], now: float, spare: int = 0) -> float:
    """When the limit resets, if no more than `spare` requests are left; else 0."""
    left = _limit_header(headers, "remaining")
    is_exhausted = _NUMBER.fullmatch(left) and float(left) < spare + 1
    return (retry_time(headers, now) or 0.0) if is_exhausted else 0.0


def _limit_header(headers: Mapping[str, str], name: str) -> str:
    values = (headers.get(f"{prefix}-{name}", "") for prefix in _PREFIXES)
    return next(filter(None, values), "").strip()


def _reset_time(reset: str, now: float) -> float | None:
    """X and Bluesky give a Unix time, Mastodon an ISO time, and Reddit the whole seconds left."""
    if _NUMBER.fullmatch(reset):
        return float(reset) if float(reset) >= _SMALLEST_UNIX_TIME else now + float(reset) + 1
    try:
        return datetime.fromisoformat(reset).timestamp()
    except (ValueError, OverflowError):
        return None


class HostLimit(Struct):
    """`pause_until` is our own spacing of requests; `rest_until` is what the host asked for."""

    lock: Lock = field(default_factory=Lock)
    users: int = 0
    pause_until: float = 0.0
    rest_until: float = 0.0


class RateLimiter:
    """Allows each host one request at a time, and none while it asks for rest. Thread-safe."""

    def __init__(self) -> None:
        self._hosts: dict[str, HostLimit] = {}
        self._lock = Lock()

    def rest_until(self, name: str) -> float:
        """The Unix time before which a host wants no request, or 0."""
        host = self._hosts.get(name)
        return host.rest_until if host else 0.0

    @contextmanager
    def acquire(self, name: str, pause: float) -> Iterator[HostLimit]:
        """Wait for a host to be free. Raises UnreachedError at once if it wants a long rest."""
        with self._lock:
            if len(self._hosts) > _HOSTS_REMEMBERED:
                now = wall_clock.now()
                self._hosts = {
                    key: host
                    for key, host in self._hosts.items()
                    if host.users or max(host.rest_until, host.pause_until) > now
                }
            host = self._hosts.setdefault(name, HostLimit())
            host.users += 1
        try:
            with host.lock:
                now = wall_clock.now()
                if host.rest_until > now + _LONGEST_SLEEP:
                    until = f"{datetime.fromtimestamp(host.rest_until, UTC):%Y-%m-%d %H:%M:%S} UTC"
                    message = f"{name} asked for no requests until {until}"
                    raise UnreachedError(message, retry_at=host.rest_until)
                time.sleep(max(0.0, min(pause, host.pause_until - now), host.rest_until - now))
                try:
                    yield host
                except NetworkError as error:
                    host.rest_until = error.retry_at or 0.0
                    raise
                finally:
                    host.pause_until = wall_clock.now() + pause
        finally:
            with self._lock:
                host.users -= 1
