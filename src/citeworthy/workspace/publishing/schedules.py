"""When a regular digest is next due. Times of day are this machine's own."""

import re
from datetime import UTC, date, datetime, time, timedelta

from citeworthy.model.errors import InputError
from citeworthy.model.records import DAY, HOUR

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NAMED = {"hourly": "1h", "daily": "1d", "weekly": "1w"} | dict.fromkeys(_WEEKDAYS, "1w")
_SPAN = re.compile(r"(\d{0,4}) ?(m|min|minutes?|h|hours?|d|days?|w|weeks?)")
_UNITS = {"m": 60.0, "h": HOUR, "d": DAY, "w": 7 * DAY}
_TIME_OF_DAY = re.compile(r"(\d\d?)(?:[:.](\d\d))? ?(am|pm)?")


class Period:
    """A span such as "6h" or "daily", or a weekday; for whole days, maybe `at` a time of day."""

    def __init__(self, every: str, at: str = "") -> None:
        name = every.strip().lower()
        span = _SPAN.fullmatch(_NAMED.get(name, name))
        self._seconds = int(span[1] or 1) * _UNITS[span[2][0]] if span else 0.0
        if not self._seconds:
            raise InputError(
                f"cannot send every {every!r}: say hourly, daily, weekly, a weekday, "
                "or a span such as 30m, 6h or 2d"
            )
        self._weekday = _WEEKDAYS.index(name) if name in _WEEKDAYS else None
        if at and self._seconds % DAY:
            raise InputError(f"a time of day needs a period of whole days, not {every!r}")
        self._at = _time_of_day(at or "8:00") if at or self._weekday is not None else None

    def first(self, now: float) -> float:
        """The first time from `now` on. With no time of day, that is at once."""
        if self._at is None:
            return now
        day = _day(now)
        while _on(day, self._at) < now or self._weekday not in (None, day.weekday()):
            day += timedelta(days=1)
        return _on(day, self._at)

    def after(self, due: float, now: float) -> float:
        """The time after a digest that was `due` and is sent `now`. None missed is made up for."""
        if self._at is None:
            return now + self._seconds - (now - due) % self._seconds
        upcoming = self.first(now + 1)
        if self._weekday is not None:
            return upcoming
        # Counted in days of the calendar, which summer time makes longer or shorter.
        return _on(_day(upcoming) + timedelta(seconds=self._seconds - DAY), self._at)


def _day(instant: float) -> date:
    return datetime.fromtimestamp(instant, UTC).astimezone().date()


def _on(day: date, at: time) -> float:
    return datetime.combine(day, at).timestamp()


def _time_of_day(text: str) -> time:
    if match := _TIME_OF_DAY.fullmatch(text.strip().lower()):
        hour, minute, half = int(match[1]), int(match[2] or 0), match[3]
        if hour < (13 if half else 24) and minute < 60:
            return time(hour % 12 + 12 * (half == "pm") if half else hour, minute)
    raise InputError(f"cannot read the time of day {text!r}: write it like 07:30")
