"""The HTTP client, with limits on time, size and rate, and a guard against private addresses."""

import logging
import re
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from importlib.metadata import version
from typing import Self, TypeAlias, TypeVar
from urllib.parse import unquote

import httpx
import msgspec

from citeworthy.connectors.http.failures import plain_cause
from citeworthy.connectors.http.guard import PublicTransport, is_proxied, public_addresses
from citeworthy.connectors.http.rate_limits import RateLimiter, exhausted_until, retry_time
from citeworthy.connectors.http.tokens import bearer
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import NetworkError, StatusError, UnreachedError
from citeworthy.text.secrets import host_only

T = TypeVar("T")
Query: TypeAlias = Mapping[str, str | int | Sequence[str]]

LARGEST_BODY = 50_000_000
_MOST_REDIRECTS = 10
_ERROR_BODY = 4_000
_TIMEOUTS_IN_ALL = 6
_PIECE = 1 << 16
# The body may be cut off, so it is not parsed.
_MESSAGE_FIELD = re.compile(r'"(?:message|detail|error)"\s*:\s*"((?:[^"\\]|\\.)+)"')

_tls = cache(httpx.create_ssl_context)
_is_own_request = ContextVar("is_own_request", default=False)


def user_agent(contact: str = "") -> str:
    """The User-Agent header of every request."""
    return f"Citeworthy/{version('citeworthy')}" + (f" ({contact})" if contact else "")


class Reply(msgspec.Struct, frozen=True):
    """A success or a 304 from `url`. It has `moved` there if every redirect was permanent."""

    status: int
    headers: Mapping[str, str]
    content: bytes
    url: str
    moved: bool = False

    def json(self, kind: type[T]) -> T:
        """The body as a type that msgspec can decode. Raises NetworkError if it is not one."""
        try:
            return msgspec.json.decode(self.content, type=kind)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            host = httpx.URL(self.url).host
            raise NetworkError(f"{host} did not send the JSON expected: {error}") from None


class Client:
    """Makes requests, from any number of threads. Every failure is a NetworkError.

    Only the host and port of `trusted`, an address that the user gave, may be private or local;
    that holds for each redirect too. A `token` goes to no other origin than the one first asked.
    """

    def __init__(self, *, contact: str = "", timeout: float = 30.0) -> None:
        logging.getLogger("httpx").addFilter(_log_host_only)
        self._timeout = timeout
        self._limiter = RateLimiter()
        headers = _headers({"User-Agent": user_agent(contact), "Accept-Encoding": "gzip"}, "")
        self._unguarded, self._guarded = (
            httpx.Client(
                headers=headers,
                cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
                timeout=timeout,
                verify=_tls(),
                transport=transport,
            )
            for transport in (None, PublicTransport(_tls()))
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Drop the open connections."""
        self._unguarded.close()
        self._guarded.close()

    def rest_until(self, url: str) -> float:
        """The Unix time before which the host of an address wants no request, or 0."""
        with suppress(httpx.InvalidURL, ValueError):
            return self._limiter.rest_until(httpx.URL(url).netloc.decode())
        return 0.0

    def get(
        self,
        url: str,
        query: Query | None = None,
        *,
        trusted: str = "",
        token: str = "",
        headers: Mapping[str, str] | None = None,
        most: int = LARGEST_BODY,
        pause: float = 0.0,
        before_redirect: Callable[[str], object] = lambda _: None,
    ) -> Reply:
        """Fetch up to `most` bytes, at least `pause` seconds after the host's last request."""
        moved = True
        with _as_network_error(url):
            first = address = _with_query(url, query)
        # httpx builds each redirect, but in following it would read its body without any limit.
        for hop in range(_MOST_REDIRECTS + 1):
            secret = token if _origin(address) == _origin(first) else ""
            with self._send("GET", address, _headers(headers, secret), trusted, pause) as response:
                if response.next_request is None:
                    return self._reply(response, most, moved=moved and hop > 0)
            moved &= response.status_code in (301, 308)
            address = httpx.URL(with_login_of(str(address), str(response.next_request.url)))
            before_redirect(str(address))
        raise NetworkError(f"{first.host} redirects more than {_MOST_REDIRECTS} times")

    def post(
        self,
        url: str,
        content: bytes,
        query: Query | None = None,
        *,
        trusted: str = "",
        token: str = "",
        headers: Mapping[str, str] | None = None,
        pause: float = 0.0,
    ) -> Reply:
        """Send JSON, or what a Content-Type header says. A redirect is an error."""
        sent = _headers({"Content-Type": "application/json", **(headers or {})}, token)
        with _as_network_error(url):
            address = _with_query(url, query)
        with self._send("POST", address, sent, trusted, pause, content) as response:
            return self._reply(response, LARGEST_BODY)

    @contextmanager
    def _send(
        self,
        method: str,
        address: httpx.URL,
        headers: httpx.Headers,
        trusted: str,
        pause: float = 0.0,
        content: bytes | None = None,
    ) -> Iterator[httpx.Response]:
        with (
            _as_network_error(address),
            self._limiter.acquire(address.netloc.decode(), pause) as limit,
        ):
            client = self._client_for(address, trusted)
            request = client.build_request(method, address, headers=headers, content=content)
            mark = _is_own_request.set(True)
            try:
                response = client.send(request, stream=True)
            finally:
                _is_own_request.reset(mark)
            with closing(response):
                limit.rest_until = exhausted_until(response.headers, wall_clock.now())
                yield response

    def _client_for(self, address: httpx.URL, trusted: str) -> httpx.Client:
        if address.scheme not in ("http", "https") or not address.host:
            raise NetworkError("only whole http and https addresses can be fetched")
        if trusted and _origin(address)[1:] == _origin(httpx.URL(trusted))[1:]:
            return self._unguarded
        if is_proxied(address.host, address.scheme):
            # The proxy makes the connection, so the check has to come first.
            public_addresses(address.raw_host.decode())
            return self._unguarded
        return self._guarded

    def _reply(self, response: httpx.Response, most: int, *, moved: bool = False) -> Reply:
        if not response.is_success and response.status_code != 304:
            raise _status_error(response)
        host, allowed = response.url.host, _TIMEOUTS_IN_ALL * self._timeout
        deadline = time.monotonic() + allowed
        body = bytearray()
        for piece in _decompressed(response):
            body += piece
            if max(len(body), response.num_bytes_downloaded) > most:
                raise NetworkError(f"{host} sent more than the limit of {most:,} bytes")
            if time.monotonic() > deadline:
                raise NetworkError(f"{host} took more than {allowed:g} seconds to answer")
        return Reply(response.status_code, response.headers, bytes(body), str(response.url), moved)


def with_login_of(url: str, onward: str) -> str:
    """An address with the login of the one that led to it, if it is the same site's and as safe."""
    with suppress(httpx.InvalidURL, ValueError):
        old, new = httpx.URL(url), httpx.URL(onward)
        is_same = (new.host, new.port) == (old.host, old.port)
        if old.userinfo and not new.userinfo and is_same and new.scheme in (old.scheme, "https"):
            return str(new.copy_with(userinfo=old.userinfo))
    return onward


def error_message(body: bytes, secrets: Iterable[str] = ()) -> str:
    """A server's own explanation of an error, on one line and without the secrets."""
    text = body.decode(errors="replace").strip()
    if found := _MESSAGE_FIELD.search(text):
        text = found[1].replace('\\"', '"').replace("\\/", "/")
    elif text.startswith("<"):
        return ""
    for secret in filter(None, secrets):
        text = text.replace(secret, "…").replace(unquote(secret), "…")
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())[:300]


def _log_host_only(record: logging.LogRecord) -> bool:
    """httpx logs each whole address, in which a feed or a webhook may have its secret."""
    if _is_own_request.get() and isinstance(record.args, tuple):
        record.args = tuple(
            host_only(str(each)) if isinstance(each, httpx.URL) else each for each in record.args
        )
    return True


def _with_query(url: str, query: Query | None) -> httpx.URL:
    return httpx.URL(url).copy_merge_params(query) if query else httpx.URL(url)


def _origin(address: httpx.URL) -> tuple[str, bytes, int | None]:
    return (address.scheme, address.raw_host, address.port)


def _headers(given: Mapping[str, str] | None, token: str) -> httpx.Headers:
    return httpx.Headers({**(given or {}), **bearer(token)}, encoding="utf-8")


def _decompressed(response: httpx.Response) -> Iterator[bytes]:
    """The body in small pieces. httpx would inflate 64 kB of gzip to 64 MB in one step."""
    coding = response.headers.get("content-encoding", "").lower()
    if coding not in ("gzip", "x-gzip", "deflate"):
        yield from response.iter_raw()
        return
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
    for packed in response.iter_raw():
        yield (piece := unpacker.decompress(packed, _PIECE))
        while len(piece) == _PIECE and not unpacker.eof:
            yield (piece := unpacker.decompress(unpacker.unconsumed_tail, _PIECE))


def _status_error(response: httpx.Response) -> StatusError:
    status = response.status_code
    retry_at = retry_time(response.headers, wall_clock.now()) if status in (429, 503) else None
    message = f"{response.url.host} answered {status} {httpx.codes.get_reason_phrase(status)}"
    try:
        body = next(_decompressed(response), b"")[:_ERROR_BODY]
    except (httpx.HTTPError, zlib.error):
        body = b""
    return StatusError(message.strip(), status, body, retry_at=retry_at)


@contextmanager
def _as_network_error(url: str | httpx.URL) -> Iterator[None]:
    try:
        host = httpx.URL(url).host
    except (httpx.InvalidURL, ValueError):
        raise NetworkError("the address is not a valid one") from None
    try:
        yield
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        raise UnreachedError(f"cannot connect to {host}: {plain_cause(error)}") from None
    except httpx.TimeoutException:
        raise NetworkError(f"{host} did not answer in time") from None
    except (httpx.InvalidURL, UnicodeError):
        raise NetworkError(f"an address at or from {host} is not a valid one") from None
    except (httpx.HTTPError, zlib.error):
        raise NetworkError(f"the answer from {host} broke off or was garbled") from None
