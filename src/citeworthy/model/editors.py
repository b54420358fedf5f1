"""The people who share a workspace, and their API tokens."""

from datetime import datetime

from msgspec import Struct

from citeworthy.model.errors import InputError

SHORTEST_PASSWORD = 8
SESSION_HOURS = 14 * 24.0
TOKEN_PREFIX = "cwt_"
_LONGEST_NAME = 200


class Editor(Struct, frozen=True):
    """A named editor. One who came through single sign-on, or from a dump, has no password."""

    name: str
    added: datetime
    has_password: bool


class ApiToken(Struct, frozen=True):
    """What is known of a token with which a program acts as an editor."""

    id: int
    editor: str
    label: str
    created: datetime


class NewToken(ApiToken, frozen=True):
    """A token as it is made. Only a hash of its `secret` is kept."""

    secret: str


def checked_name(name: str) -> str:
    """A name without the spaces around it. Raises InputError unless it is one short line."""
    name = name.strip()
    if len(name) > _LONGEST_NAME or not name.isprintable():
        raise InputError(f"a name must be one line of at most {_LONGEST_NAME} characters")
    return name
