"""What can go wrong, in words fit to show the user."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from msgspec import Struct


class CiteworthyError(Exception):
    """The root of every error that Citeworthy raises on purpose.

    The message fits every interface. `hint` goes on from it, with the terminal's option or command.
    """

    def __init__(self, *args: object, hint: str = "") -> None:
        super().__init__(*args)
        self.hint = hint


class InputError(CiteworthyError):
    """A file or a value cannot be used."""


class QueryError(InputError):
    """A query is malformed or too large. `place` counts its characters from 0."""

    def __init__(self, query: str, place: int, cause: str) -> None:
        super().__init__(query, place, cause)
        self.query, self.place, self.cause = query, place, cause

    def __str__(self) -> str:
        there = " ".join(self.query[self.place : self.place + 24].split())
        shown = f", at ‘{there}{'…' * (len(self.query) > self.place + 24)}’" if there else ""
        return f"in the query at character {self.place + 1:,}{shown}: {self.cause}"


class NotFoundError(CiteworthyError):
    """A target, document or method is not known."""


class WorkspaceError(CiteworthyError):
    """The workspace file cannot be opened or written."""


class Problem(Struct, frozen=True):
    """One piece of input that was left out while the rest was read. `line` is 0 if it has none."""

    file: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.file}{f', line {self.line}' * bool(self.line)}: {self.cause}"


OnProblem = Callable[[Problem], None]


def refuse(problem: Problem) -> None:
    """The handler for callers who give none, so that no line is ever dropped unnoticed."""
    raise InputError(str(problem))


class NetworkError(CiteworthyError):
    """A request failed. `retry_at` is the Unix time before which the host wants no other."""

    def __init__(self, message: str, *, retry_at: float | None = None) -> None:
        super().__init__(message)
        self.retry_at = retry_at


class StatusError(NetworkError):
    """The host answered with an error. `body` is the start of what it said."""

    def __init__(
        self, message: str, status: int, body: bytes = b"", *, retry_at: float | None = None
    ) -> None:
        super().__init__(message, retry_at=retry_at)
        self.status = status
        self.body = body


class UnreachedError(NetworkError):
    """The request was never sent."""


class PrivateAddressError(UnreachedError):
    """An address that the user did not give leads into a private or local network."""


@contextmanager
def needing_extra(extra: str, what: str) -> Iterator[None]:
    """Turn a failed import of an optional library into advice."""
    try:
        yield
    except ModuleNotFoundError:
        raise InputError(
            f"{what} needs the {extra} extra: run pip install '.[{extra}]' in Citeworthy's folder"
        ) from None
