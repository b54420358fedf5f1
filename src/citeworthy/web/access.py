"""Where the desk is served, and who may use it."""

import re
import socket
from collections.abc import Sequence
from functools import cached_property
from hashlib import scrypt
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

from citeworthy.model.editors import SESSION_HOURS, SHORTEST_PASSWORD, checked_name
from citeworthy.model.errors import InputError

# Browsers keep no cookie for more than 400 days.
_LONGEST_SESSION = 400 * 24
_USUAL_PORTS = {"http": 80, "https": 443}


class Access:
    """`host` is the interface to listen on, and `url` the address that a reverse proxy gives.

    `proxies` are the addresses or networks from which `user_header` is believed. `editor` is the
    name of the one person at a desk with no login.
    """

    def __init__(
        self,
        host: str = "127.0.0.1",
        url: str = "",
        password: str = "",
        *,
        proxies: Sequence[str] = (),
        user_header: str = "",
        session_hours: float = SESSION_HOURS,
        editor: str = "",
    ) -> None:
        self.host, self.url, self.password = host, url.rstrip("/"), password
        self.origin = origin_of(url)
        if url and not self.origin:
            raise InputError(f"--url must be like https://example.org/desk, not {url!r}")
        self.prefix = urlsplit(self.url).path
        if 0 < len(password) < SHORTEST_PASSWORD:
            raise InputError(f"the password needs {SHORTEST_PASSWORD} characters or more")
        self.proxies = [_network(each) for each in proxies]
        if user_header and not proxies:
            raise InputError("--user-header needs --trusted-proxy, the address that may send it")
        if not re.fullmatch(r"[A-Za-z0-9_-]*", user_header):
            raise InputError(f"--user-header must be like X-Remote-User, not {user_header!r}")
        if not 0 < session_hours <= _LONGEST_SESSION:
            raise InputError(f"--session-hours must be above 0, and {_LONGEST_SESSION} at most")
        self.user_header, self.session_hours = user_header, session_hours
        self.editor = checked_name(editor)
        self.is_shared = bool(url or proxies or not _is_loopback(host))

    def believes(self, peer: str) -> bool:
        """Whether a connection from this address may name the editor in `user_header`."""
        if not (self.user_header and _is_address(peer)):
            return False
        return any(ip_address(peer) in network for network in self.proxies)

    @cached_property
    def feed_key(self) -> str:
        """What a feed reader gives in place of the password. It opens nothing but the feeds."""
        if not self.password:
            return ""
        # Slow on purpose: the key gets passed to online readers, and must not betray the password.
        return scrypt(self.password.encode(), salt=b"citeworthy feeds", n=2**14, r=8, p=1).hex()[
            :32
        ]

    def answers_to(self, host: str) -> bool:
        """Whether a request's Host is ours. Any other name may be a stranger's, pointed here."""
        origin = origin_of(f"http://{host}")
        if origin is None:
            return False
        name = origin[1]
        if _is_loopback(name) or (self.origin and name == self.origin[1]):
            return True
        machine = socket.gethostname().lower()
        own = (self.host.lower(), machine, f"{machine}.local")
        return not _is_loopback(self.host) and (name in own or _is_address(name))

    def is_own_page(self, address: str, host: str) -> bool:
        """Whether an Origin or Referer is the desk's own."""
        origin = origin_of(address)
        return bool(origin and origin in (self.origin, origin_of(f"{origin[0]}://{host}")))


def origin_of(address: str) -> tuple[str, str, int] | None:
    """The scheme, host and port of an http(s) address."""
    try:
        parts = urlsplit(address)
        if parts.scheme in _USUAL_PORTS and parts.hostname:
            return parts.scheme, parts.hostname, parts.port or _USUAL_PORTS[parts.scheme]
    except ValueError:
        pass
    return None


def _network(given: str) -> IPv4Network | IPv6Network:
    try:
        network = ip_network(given, strict=False)
    except ValueError:
        raise InputError(
            f"--trusted-proxy must be like 127.0.0.1 or 10.0.0.0/24, not {given!r}"
        ) from None
    if not network.prefixlen:
        raise InputError(f"--trusted-proxy {given} would trust everybody; give the proxy's address")
    return network


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _is_loopback(name: str) -> bool:
    return name == "localhost" or (_is_address(name) and ip_address(name).is_loopback)
