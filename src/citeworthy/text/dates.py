"""Times as people and programs write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from typing import Any, Literal, TypeAlias, get_args

DateOrder: TypeAlias = Literal["day-first", "month-first"]

# Each of these is in wide use for more than one zone.
_AMBIGUOUS_ZONES = ("IST", "AST", "GST")
_LANGUAGES = """
    de fr es it pt nl sv da nb fi pl cs sk hu ro ca tr ru uk bg el id vi ja zh ko ar he
    hr sl sr lt lv et hi
""".split()  # noqa: SIM905
# A weekday tells nothing, and "mar" for Tuesday would be taken for March.
_WEEKDAY = re.compile(r"^[^\d,]+,(?! ?\d\d?,? \d{4})")
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_HAS_YEAR = re.compile(r"(?<![\d+-])(?:19|20)\d\d(?![\d-])")
_NUMBERS_ONLY = re.compile(r"[\d\W_TZ]*")
_UNIX_TIME = re.compile(r"1?\d{9}(\.\d+)?|1\d{12}")
_ISO = re.compile(r"\d{4}-?\d\d-?\d\d(T| |$)")
# A spreadsheet's day number; 24-01-15, where any part may be the year; 10.30 as a time of day.
_UNCLEAR = re.compile(r"^\d{1,7}([.,]\d+)?$|^\d\d-\d\d?-\d\d(?!\d)|\d[ T]+\d\d?\.\d\d\b")
# What programs write for no date. dateutil would make it 2000 or 2001.
_YEAR_ZERO = re.compile(r"[a-z]{2} -?000[01] \d")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?!\d)")
# dateutil follows POSIX, where GMT+7 lies west of Greenwich. People mean east.
_ZONE_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC)\s*(?=[+-]\d)", re.IGNORECASE)
_LONGEST = 100


def shown_order(text: str) -> DateOrder | None:
    """The order that a date gives away: 13/02/2024 does, 01/02/2024 does not."""
    if match := _DAY_AND_MONTH.search(text[:_LONGEST]):
        if int(match[1]) > 12 or (match[2] == "." and int(match[3]) <= 12):
            return "day-first"
        if int(match[3]) > 12:
            return "month-first"
    return None


def needs_order(text: str) -> bool:
    """Whether a date could be either of two days."""
    match = _DAY_AND_MONTH.search(text[:_LONGEST])
    return match is not None and int(match[1]) != int(match[3]) and shown_order(text) is None


def time_by_weekday(text: str) -> datetime | None:
    """The one of two days that has the weekday given, as in Drupal's "Tue, 03/04/2025 - 08:10"."""
    if not needs_order(text):
        return None
    with suppress(ValueError):
        either = [parse_local_time(text, order) for order in get_args(DateOrder)]
        fitting = [time for time in either if text.startswith(_WEEKDAYS[time.weekday()])]
        return fitting[0] if len(fitting) == 1 else None
    return None


def ambiguity(text: str) -> str:
    """The message for a date that `needs_order`."""
    return (
        f"the date {text!r} is ambiguous: write it as YYYY-MM-DD, "
        "or set 'dates' to day-first or month-first"
    )


def parse_time(text: str, order: DateOrder | None = None) -> datetime:
    """As `parse_local_time`, in UTC."""
    return parse_local_time(text, order).astimezone(UTC)


def parse_local_time(text: str, order: DateOrder | None = None) -> datetime:
    """The instant that a text names, in the zone that it gives, or else in UTC.

    Raises ValueError rather than guess a missing year or day, an unknown zone or an order.
    """
    text = text.strip()
    if order is None and needs_order(text):
        raise ValueError(ambiguity(text))
    try:
        time = _parse(text, order)
        time = time if time.tzinfo else time.replace(tzinfo=UTC)
        time.astimezone(UTC)  # Raises at the very ends of the calendar.
    except (ValueError, ArithmeticError):
        raise ValueError(
            f"cannot read the time {text[:_LONGEST]!r}: write it like 2024-02-01T09:30:00Z"
        ) from None
    return time


def parse_foreign_time(text: str, language: str = "") -> datetime | None:
    """A whole date with its month in words of another language, as in "15 Okt 2025 08:10".

    The text's own `language` is tried first: "lis" is October in Croatian, November in Polish.
    """
    text = _WEEKDAY.sub("", text.strip())
    if len(text) > _LONGEST or not _HAS_YEAR.search(text) or _NUMBERS_ONLY.fullmatch(text):
        return None
    if needs_order(text) or _YEAR_ZERO.search(text) or text.endswith(_AMBIGUOUS_ZONES):
        return None
    # Imported late: it takes half a second to read its first date.
    import dateparser

    settings: Any = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    with suppress(ValueError, ArithmeticError):
        text = _ZONE_BEFORE_OFFSET.sub(" ", text)
        for languages in [[language], _LANGUAGES] if language in _LANGUAGES else [_LANGUAGES]:
            if time := dateparser.parse(text, languages=languages, settings=settings):
                return parse_local_time(time.isoformat())
    return None


def _parse(text: str, order: DateOrder | None) -> datetime:
    if _UNIX_TIME.fullmatch(text):
        number = float(text)
        return datetime.fromtimestamp(number / 1000 if number >= 1e11 else number, UTC)
    if len(text) > _LONGEST or _UNCLEAR.search(text) or _YEAR_ZERO.search(text):
        raise ValueError(text)
    if _ISO.match(text):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    # Imported late: most files have only ISO times.
    from dateutil import parser

    day_first = bool(_DAY_AND_MONTH.search(text)) and (order or shown_order(text)) == "day-first"
    text = _ZONE_BEFORE_OFFSET.sub(" ", _WEEKDAY.sub("", text))
    # dateutil fills gaps from a default, so two defaults agree only when the date is complete.
    first, second = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone_offset)
        for default in (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC))
    )
    if first != second:
        raise ValueError(text)
    return first


def _zone_offset(name: str | None, offset: int | None) -> int:
    if offset is not None or name is None:
        return offset or 0
    if name not in _zones():
        raise ValueError(name)
    return _zones()[name]


@cache
def _zones() -> dict[str, int]:
    from dateparser.timezones import timezone_info_list

    known: Any = timezone_info_list
    zones = (zone for group in known for zone in group["timezones"])
    return {name: seconds for name, seconds in zones if name not in _AMBIGUOUS_ZONES}
