"""Asking the Wayback Machine for its copy of a page. Nothing is ever sent to be saved."""

from datetime import date

from msgspec import Struct

from citeworthy.connectors.http.client import Client

_PAUSE = 0.5


class _Snapshot(Struct):
    available: bool = False
    status: str = "200"
    url: str = ""


class _Snapshots(Struct):
    closest: _Snapshot | None = None


class _Answer(Struct):
    archived_snapshots: _Snapshots


def archived_copy(client: Client, service: str, url: str, near: date) -> str:
    """The address of the copy closest to a day, or "" if there is none. Raises NetworkError."""
    query = {"url": url, "timestamp": near.strftime("%Y%m%d")}
    reply = client.get(service, query, trusted=service, pause=_PAUSE)
    found = reply.json(_Answer).archived_snapshots.closest
    if not (found and found.available and found.status == "200"):
        return ""
    return found.url.replace("http://web.archive.org/", "https://web.archive.org/", 1)
