"""A limit on wrong passwords."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from threading import Lock
from time import monotonic

from citeworthy.model.errors import CiteworthyError

WINDOW_SECONDS = 60


class TooManyGuessesError(CiteworthyError):
    """A password was not checked, since too many wrong ones came before it."""


class Throttle:
    """Counts failures under keys, such as an address, and starts afresh every minute."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._failures: Counter[Hashable] = Counter()
        self._since = monotonic()

    def check(self, limits: Mapping[Hashable, int], is_right: Callable[[], bool]) -> bool:
        """Try a password, unless one of the keys has reached its limit."""
        with self._lock:
            if monotonic() - self._since > WINDOW_SECONDS:
                self._failures, self._since = Counter(), monotonic()
            failures = self._failures
            if any(failures[key] >= limit for key, limit in limits.items()):
                raise TooManyGuessesError("too many wrong passwords; try again in a minute")
            # Counted beforehand, or many guesses sent at once would all be tried.
            failures.update(limits.keys())
        if not is_right():
            return False
        with self._lock:
            failures.subtract(limits.keys())
        return True
