"""What the readers of outside formats share: a record of the wrong shape is one clear error."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import wraps
from hashlib import blake2b
from typing import Any, ParamSpec, TypeAlias, TypeVar

import msgspec
from dateutil.tz import gettz

from citeworthy.formats.fields import R, plain_cause
from citeworthy.model.errors import InputError
from citeworthy.model.records import DAY
from citeworthy.text.dates import parse_foreign_time, parse_local_time, time_by_weekday

Json: TypeAlias = dict[str, Any]

_ZONE = re.compile(r"(?<=[\dM]) (?![AP]M)([A-Z]{2,5}|[A-Z][a-z]+(?:/[A-Z][\w-]+){1,2})$")
# Unlike EST or PDT, these follow the seasons.
_PLACES = {"ET": "America/New_York", "CT": "America/Chicago", "PT": "America/Los_Angeles"}
# A zone's name after its offset, as JavaScript and Go write it, and the "PM" of "14:10 PM".
_REDUNDANT = re.compile(
    r"(?<=[+-]\d{4}) (?:\(.*|[A-Z]{2,5})$|(?<=[+-]\d\d:\d\d)Z$"
    r"|(?:(?<= 1[3-9]:\d\d)|(?<= 2\d:\d\d)|(?<= 1[3-9]:\d\d:\d\d)|(?<= 2\d:\d\d:\d\d)) ?PM"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
# In "may-7-2024-03-05", the year begins the date.
_LAST_YEAR = r"\d{4}(?!-\d\d-\d)"
_DATE = re.compile(
    r"(?<!\d)(?:(?P<year>(?:19|20)\d\d)([-/_.]?)(?P<month>\d\d)\2(?P<day>\d\d)"
    rf"|{_DAY}(?:\.? |-| of ){_MONTH},?[ -]{_LAST_YEAR}|{_MONTH}[ -]{_DAY},?[ -]{_LAST_YEAR}"
    rf"|\d\d?[-./]\d\d?[-./]{_LAST_YEAR}|(?:19|20)\d\d[-/]\d\d?[-/]\d\d?"
    r"|\d{4}[年년] ?\d\d?[月월] ?\d\d?(?=[日일])"
    rf"|\d\d?\.? (?:de )?[^\W\d]{{3,12}}\.? (?:de )?{_LAST_YEAR})(?!\d)",
    re.IGNORECASE,
)

_P = ParamSpec("_P")
_T = TypeVar("_T")


def reads(what: str) -> Callable[[Callable[_P, _T]], Callable[_P, _T]]:
    """Lets a reader take the documented shape for granted: any other raises InputError."""

    def guard(reader: Callable[_P, _T]) -> Callable[_P, _T]:
        @wraps(reader)
        def guarded(*arguments: _P.args, **options: _P.kwargs) -> _T:
            try:
                return reader(*arguments, **options)
            except KeyError as error:
                cause = f"missing the field {error}"
            except msgspec.ValidationError as error:
                cause = plain_cause(error)
            except RecursionError:
                cause = "it is nested too deeply"
            except (TypeError, AttributeError, IndexError, ArithmeticError):
                cause = "a field holds the wrong kind of value"
            except ValueError as error:
                cause = str(error)[:200]
            raise InputError(f"cannot read {what}: {cause}")

        return guarded

    return guard


def validate(record: R) -> R:
    """The record, if its types and lengths let it be stored and read back. Else ValueError."""
    return msgspec.json.decode(msgspec.json.encode(record), type=type(record))


def distinct(values: Iterable[str | None]) -> tuple[str, ...]:
    """The values that are not empty, each once, in order."""
    return tuple(dict.fromkeys(filter(None, values)))


def time_or_none(value: object) -> datetime | None:
    """The instant that a value names, if it names one and is no stand-in for none."""
    try:
        time = parse_local_time(str(value)) if value else None
    except ValueError:
        return None
    is_zero = time and (time.year < 1000 or abs(time.timestamp()) < DAY)
    return None if is_zero else time


def stated_time(written: str, lang: str = "") -> tuple[datetime | None, str]:
    """A feed's or mail's date in any language, and a note if it could not all be read."""
    written = _REDUNDANT.sub("", " ".join(written[:100].split()))
    zone = _ZONE.search(written)
    place = zone and _PLACES.get(zone[1], zone[1] if "/" in zone[1] else "")
    if not place and (time := _any_time(written, lang)):
        return time, ""
    if zone and (time := _any_time(written[: zone.start()], lang)):
        if place and (rules := gettz(place)):
            return time_or_none(time.replace(tzinfo=rules).isoformat()), ""
        return time, f"the time zone {zone[1]} is unknown or ambiguous, and was taken for UTC"
    return None, written and f"some dates are of no use, such as {written!r}, and were left out"


def _any_time(written: str, lang: str) -> datetime | None:
    return time_or_none(written) or time_or_none(
        time_by_weekday(written) or parse_foreign_time(written, language(lang))
    )


def date_in(text: str) -> datetime | None:
    """The first whole date in a name or a line, unless it could be either of two days."""
    if not (match := _DATE.search(text)):
        return None
    written = match.expand(r"\g<year>-\g<month>-\g<day>") if match["year"] else match[0]
    return stated_time(written)[0]


def with_card(text: str, card: Json) -> str:
    """A post with its link card. The card is quoted, since the post's author did not write it."""
    lines = distinct(" ".join((card.get(key) or "").split()) for key in ("title", "description"))
    quoted = "\n".join(f"> {line}" for line in lines if line not in text)
    return f"{text}\n\n{quoted}".strip() if quoted else text


def language(code: str | None) -> str:
    """A language without its region: "en-GB" is "en"."""
    return (code or "").strip().lower().replace("_", "-").partition("-")[0]


def digest(*parts: str) -> str:
    """A short id for what has none."""
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=10).hexdigest()
