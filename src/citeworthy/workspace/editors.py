"""`Workspace.editors`: named editors, their passwords, sessions and API tokens."""

import builtins
import secrets
from contextlib import AbstractContextManager
from hashlib import sha256
from hmac import compare_digest
from threading import BoundedSemaphore
from unicodedata import normalize

from msgspec.structs import asdict

from citeworthy.model.clock import wall_clock
from citeworthy.model.editors import (
    SESSION_HOURS,
    SHORTEST_PASSWORD,
    TOKEN_PREFIX,
    ApiToken,
    Editor,
    NewToken,
    checked_name,
)
from citeworthy.model.errors import InputError, NotFoundError
from citeworthy.store import Store
from citeworthy.store.editors import StoredEditors

_LONGEST_PASSWORD = 1000
# Each hash takes 64 MB, so a crowd of sign-ins must wait in line.
_HASHING = BoundedSemaphore(2)


class Editors:
    """The people who may use the desk. Once there is one, everybody has to sign in.

    A name is found whatever its case. Passwords, sessions and tokens are kept only as hashes.
    """

    def __init__(self, store: Store) -> None:
        self._database = store.database
        self._stored = StoredEditors(store.database.connection)

    def list(self) -> list[Editor]:
        """The editors, by name."""
        with self._database.reading():
            return self._stored.all()

    def any(self) -> bool:
        """Whether the workspace has named editors."""
        with self._database.reading():
            return self._stored.any()

    def get(self, name: str) -> Editor:
        """One editor. Raises NotFoundError."""
        with self._database.reading():
            return self._get(name)

    def add(self, name: str, password: str | None) -> Editor:
        """Add an editor. One with no password can use tokens and single sign-on."""
        if not (name := normalize("NFC", checked_name(name))):
            raise InputError("an editor needs a name")
        hashed = None if password is None else _hash(_checked_password(password))
        with self._writing():
            if known := self._find(name):
                raise InputError(f"{known.name} is an editor already")
            self._stored.add(name, hashed, wall_clock.now())
            return self._get(name)

    def get_or_add(self, name: str) -> Editor:
        """The editor whom single sign-on names, added with no password on their first visit."""
        try:
            return self.get(name)
        except NotFoundError:
            name = normalize("NFC", checked_name(name))
        with self._writing():
            if not self._find(name):
                self._stored.add(name, None, wall_clock.now())
            return self._get(name)

    def set_password(self, name: str, password: str) -> Editor:
        """Give an editor a new password. Their sessions end, and their feed key changes."""
        hashed = _hash(_checked_password(password))
        with self._writing():
            name = self._get(name).name
            self._stored.set_password_hash(name, hashed)
            self._stored.end_sessions(name)
            return self._get(name)

    def remove(self, name: str) -> Editor:
        """Remove an editor with their sessions and tokens. Their judgments keep their name."""
        with self._writing():
            editor = self._get(name)
            self._stored.remove(editor.name)
        return editor

    def verify(self, name: str, password: str) -> Editor | None:
        """The editor, if this is their password."""
        with self._database.reading():
            editor = self._find(name)
            hashed = editor and self._stored.password_hash(editor.name)
        if not hashed:
            # As slow as a wrong password, so that the time does not tell who is an editor.
            _hash(password)
            return None
        return editor if _matches(hashed, password) else None

    def start_session(self, name: str, *, hours: float = SESSION_HOURS, salt: str = "") -> str:
        """The secret of a new session, which holds only with the same `salt`.

        The name is empty for someone who gave the desk's shared password.
        """
        secret, now = secrets.token_urlsafe(32), wall_clock.now()
        with self._writing():
            name = name and self._get(name).name
            self._stored.add_session(_digest(salt + secret), name, now + hours * 3600, now)
        return secret

    def name_of_session(self, secret: str, *, salt: str = "") -> str | None:
        """Whose session this is, or None if it has ended."""
        with self._database.reading():
            return self._stored.editor_of_session(_digest(salt + secret), wall_clock.now())

    def end_session(self, secret: str, *, salt: str = "") -> None:
        """Sign one browser out."""
        with self._writing():
            self._stored.end_session(_digest(salt + secret))

    def add_token(self, name: str, label: str = "") -> NewToken:
        """Make a token with which a program acts as this editor."""
        secret, label = TOKEN_PREFIX + secrets.token_urlsafe(32), checked_name(label)
        with self._writing():
            name = self._get(name).name
            id = self._stored.add_token(_digest(secret), name, label, wall_clock.now())
            return NewToken(**asdict(self._token(id, name)), secret=secret)

    def tokens(self, name: str | None = None) -> builtins.list[ApiToken]:
        """The tokens of one editor, or of all."""
        with self._database.reading():
            return self._tokens(name)

    def revoke_token(self, id: int, *, name: str | None = None) -> ApiToken:
        """End a token at once. With a `name`, it has to be that editor's."""
        with self._writing():
            token = self._token(id, name)
            self._stored.remove_token(id)
        return token

    def name_of_token(self, secret: str) -> str | None:
        """Whose token this is, or None if it is nobody's."""
        with self._database.reading():
            return self._stored.editor_of_token(_digest(secret))

    def feed_key(self, name: str) -> str:
        """The key that opens the Atom feeds for an editor's reader, and nothing else."""
        with self._database.reading():
            return self._stored.feed_key(name) or ""

    def is_feed_key(self, key: str) -> bool:
        """Whether this is some editor's feed key."""
        with self._database.reading():
            keys = self._stored.feed_keys()
        return any(compare_digest(_digest(key), _digest(each)) for each in keys)

    def _writing(self) -> AbstractContextManager[None]:
        return self._database.writing(keeps_engines=True)

    def _find(self, name: str) -> Editor | None:
        wanted = normalize("NFC", name.strip()).casefold()
        return next((each for each in self._stored.all() if each.name.casefold() == wanted), None)

    def _get(self, name: str) -> Editor:
        if found := self._find(name):
            return found
        raise NotFoundError(f"there is no editor named {name!r}")

    def _tokens(self, name: str | None) -> builtins.list[ApiToken]:
        owner = None if name is None else self._get(name).name
        return [token for token in self._stored.tokens() if owner in (None, token.editor)]

    def _token(self, id: int, name: str | None) -> ApiToken:
        if found := next((token for token in self._tokens(name) if token.id == id), None):
            return found
        raise NotFoundError(f"there is no token with the id {id}")


def _checked_password(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= _LONGEST_PASSWORD:
        raise InputError(
            f"a password needs {SHORTEST_PASSWORD} characters or more, "
            f"and {_LONGEST_PASSWORD:,} at most"
        )
    return password


def _encoded(password: str) -> bytes:
    """Keyboards differ in how they spell an accented letter."""
    return normalize("NFKC", password).encode(errors="surrogatepass")


def _hash(password: str) -> str:
    from argon2 import PasswordHasher

    with _HASHING:
        return PasswordHasher().hash(_encoded(password))


def _matches(hashed: str, password: str) -> bool:
    from argon2 import PasswordHasher
    from argon2.exceptions import VerificationError

    try:
        with _HASHING:
            return PasswordHasher().verify(hashed, _encoded(password))
    except VerificationError:
        return False


def _digest(secret: str) -> bytes:
    """A quick hash will do for a secret that is 256 random bits."""
    return sha256(secret.encode(errors="replace")).digest()
