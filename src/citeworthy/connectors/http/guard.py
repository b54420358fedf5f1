"""The guard against request forgery: links and redirects may not reach private networks."""

import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from ssl import SSLContext
from urllib.request import getproxies, proxy_bypass

import httpcore
import httpx

from citeworthy.model.errors import PrivateAddressError, UnreachedError

_NAT64 = ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    """Whether an IP address belongs to the open internet, also when it wraps an IPv4 one."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        translated = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    is_site_local = isinstance(ip, IPv6Address) and ip.is_site_local
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or is_site_local)


def public_addresses(host: str) -> list[str]:
    """A host's IP addresses. Raises PrivateAddressError unless all of them are public."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise UnreachedError(f"the host {host} was not found") from None
    addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
    if not all(map(is_public, addresses)):
        raise PrivateAddressError(f"{host} is on a private or local network, so it was not asked")
    return addresses


def is_proxied(host: str, *schemes: str) -> bool:
    """Whether the user's settings send a connection through a proxy."""
    return bool(getproxies().keys() & {*schemes, "all"}) and not proxy_bypass(host)


class _PublicBackend(httpcore.SyncBackend):
    """Connects to the very address that was checked, so a second lookup cannot change it."""

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.NetworkStream:
        *others, last = public_addresses(host)
        for address in others:
            try:
                return super().connect_tcp(address, port, timeout, local_address, socket_options)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return super().connect_tcp(last, port, timeout, local_address, socket_options)


class _Body(httpx.SyncByteStream):
    def __init__(self, response: httpcore.Response) -> None:
        self._response = response

    def __iter__(self) -> Iterator[bytes]:
        with _as_httpx_errors():
            yield from self._response.iter_stream()

    def close(self) -> None:
        self._response.close()


class PublicTransport(httpx.BaseTransport):
    """A transport that can reach only public addresses.

    httpx's own takes no network backend. Putting the checked IP address into the URL instead would
    pool connections by address, and so let one host's certificate stand for another's.
    """

    def __init__(self, tls: SSLContext) -> None:
        self._connections = httpcore.ConnectionPool(
            tls,
            max_connections=None,
            max_keepalive_connections=20,
            keepalive_expiry=5,
            network_backend=_PublicBackend(),
        )

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        """Send a request. Raises PrivateAddressError rather than connect to a private address."""
        url = request.url
        sent = httpcore.Request(
            request.method,
            httpcore.URL(
                scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
            ),
            headers=request.headers.raw,
            content=request.read(),
            extensions=request.extensions,
        )
        with _as_httpx_errors():
            response = self._connections.handle_request(sent)
        return httpx.Response(response.status, headers=response.headers, stream=_Body(response))

    def close(self) -> None:
        """Drop the open connections."""
        self._connections.close()


@contextmanager
def _as_httpx_errors() -> Iterator[None]:
    try:
        yield
    except (httpcore.ConnectError, httpcore.ConnectTimeout) as error:
        raise httpx.ConnectError(str(error)) from error
    except httpcore.TimeoutException as error:
        raise httpx.TimeoutException(str(error)) from error
    except (httpcore.NetworkError, httpcore.ProtocolError) as error:
        raise httpx.TransportError(str(error)) from error
