"""How a request can fail. A message names the host only, since a path or query may be a secret."""

from citeworthy.errors import CiteworthyError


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
