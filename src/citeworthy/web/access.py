"""Where the desk is served, and who may use it."""

import socket
from functools import cached_property
from hashlib import scrypt
from ipaddress import ip_address
from urllib.parse import urlsplit

from citeworthy.model.errors import InputError

SHORTEST_PASSWORD = 8
_USUAL_PORTS = {"http": 80, "https": 443}


class Access:
    """`host` is the interface to listen on, and `url` the address that a reverse proxy gives."""

    def __init__(self, host: str = "127.0.0.1", url: str = "", password: str = "") -> None:
        self.host, self.url, self.password = host, url.rstrip("/"), password
        self.origin = origin_of(url)
        if url and not self.origin:
            raise InputError(f"--url must be like https://example.org/desk, not {url!r}")
        self.prefix = urlsplit(self.url).path
        if (url or not _is_loopback(host)) and not password:
            raise InputError(
                "serving beyond this machine needs a password: set CITEWORTHY_PASSWORD, "
                "or name a private file that holds it in CITEWORTHY_PASSWORD_FILE"
            )
        if 0 < len(password) < SHORTEST_PASSWORD:
            raise InputError(f"the password needs {SHORTEST_PASSWORD} characters or more")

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


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _is_loopback(name: str) -> bool:
    return name == "localhost" or (_is_address(name) and ip_address(name).is_loopback)
