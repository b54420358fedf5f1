"""The text files of TREC KBA: topics, judgments and runs.

A `head` is the start of a file, decompressed.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import TypeAlias
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from citeworthy.formats.fields import checked, plain_cause
from citeworthy.formats.wiki.titles import entity_name
from citeworthy.model.errors import InputError
from citeworthy.model.records import GRADES, HOUR, Assessment, Grade, Judgment, Target

OnBadLine: TypeAlias = Callable[[int, str], None]

_ROW = re.compile(rb"(?m)^[^#\s]\S*[ \t]+\S+[ \t]+\d{9,10}-[0-9a-f]{32}[ \t]+\S+[ \t]+[\d.]+[ \t]")
_STREAM_ID = re.compile(r"(\d{1,10})-\S+")
_YEAR = re.compile(r'"(?:task_id|topic_set_id)": *"[^"]*(201[234])')


class IsARunError(InputError):
    """A file that should hold judgments holds a system's grades, which nobody has checked."""


class Topic(Struct, frozen=True):
    """An entity to filter for. The topics of 2014 say when its training period ends."""

    target: Target
    training_end: datetime | None = None


class Row(Struct, frozen=True, gc=False):
    """A line of a run or of judgments. `time` is the document's, and `length` its size in bytes."""

    line: int
    target: str
    document: str
    time: int
    confidence: int
    grade: Grade
    length: int | None


class Judged(Struct, frozen=True):
    """The assessors' lines, and the track's year if the header gives it."""

    rows: list[Row]
    year: int | None

    def verdicts(self, *, highest: bool | None = None, shortest: int = 0) -> list[Row]:
        """One line for each pair: its lowest grade, or as in 2014 its `highest`."""
        highest = self.year == 2014 if highest is None else highest
        ranked = sorted(self.rows, key=lambda row: GRADES.index(row.grade), reverse=not highest)
        long_enough = (row for row in ranked if row.length is None or row.length >= shortest)
        last = {(row.target, row.document): row for row in long_enough}
        return sorted(last.values(), key=lambda row: row.line)


def is_topics(head: bytes) -> bool:
    """Whether a file is a set of topics."""
    has_topics = re.search(rb'"targets"\s*:\s*\[\s*\{[^{}]*"target_id"|"topic_names"\s*:', head)
    return has_topics is not None and head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")


def is_judgments(head: bytes) -> bool:
    """Whether a file has the layout that judgments and runs share."""
    return _ROW.search(head) is not None and not head.lstrip().startswith((b"{", b"[", b"<"))


def read_topics(data: bytes) -> list[Topic]:
    """The topics of any of the three years. Raises InputError."""
    try:
        topics = msgspec.json.decode(data.decode("utf-8-sig"), type=_Topics)
        given = topics.targets + [_Topic(name) for name in topics.topic_names]
        found = [Topic(_target(topic), _hour_end(topic.training_time_range_end)) for topic in given]
    except msgspec.ValidationError as error:
        raise InputError(f"cannot read the topics: {plain_cause(error)}") from None
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"cannot read the topics: {error}") from None
    if not found:
        raise InputError("cannot read the topics: expected a list under 'targets'")
    return found


def read_rows(lines: Iterable[tuple[int, str]], on_bad_line: OnBadLine) -> Iterator[Row]:
    """The lines of a run, or of judgments."""
    for number, line in lines:
        # Real runs leave the date empty, so only the first six columns and the last have a place.
        cells = line.split()
        if not cells or cells[0].startswith("#"):
            continue
        try:
            yield _row(number, cells)
        except ValueError as error:
            on_bad_line(number, str(error))


def read_judged(lines: Iterable[tuple[int, str]], on_bad_line: OnBadLine) -> Judged:
    """A file of judgments. Raises IsARunError."""
    years: list[str] = []

    def noting_header() -> Iterator[tuple[int, str]]:
        for number, line in lines:
            if line.startswith("#"):
                years.extend(_YEAR.findall(line))
            yield number, line

    rows = list(read_rows(noting_header(), on_bad_line))
    if doubtful := next((row for row in rows if row.confidence != 1000), None):
        raise IsARunError(
            f"this is a run, not judgments: the confidence on line {doubtful.line} is not 1000"
        )
    is_2014 = any("//kb.diffeo.com/" in row.target for row in rows[:1])
    return Judged(rows, int(years[0]) if years else 2014 if is_2014 else None)


def judgment_of(row: Row) -> Judgment:
    """A verdict, as known once its document's hour is over: the corpus has no finer order."""
    time = datetime.fromtimestamp(row.time - row.time % HOUR + HOUR - 1, UTC)
    return Judgment(row.target, row.document, row.grade, time)


def run_lines(header: dict[str, str], run: Iterable[Assessment]) -> Iterator[str]:
    """A run file. Its `header` has at least `team_id` and `system_id`."""
    yield f"#{msgspec.json.encode(header).decode()}\n"
    for each in run:
        rating = GRADES.index(each.grade) - 1
        confidence = max(1, round(1000 * each.score))
        hour = datetime.fromtimestamp(_time_of(each.document), UTC).strftime("%Y-%m-%d-%H")
        cells = (header["team_id"], header["system_id"], each.document, each.target, confidence)
        rest = (rating, int(rating >= 0), hour, "NULL", -1, "0-0")
        yield "\t".join(map(str, cells + rest)) + "\n"


class _Topic(Struct):
    target_id: str
    canonical_name: str | None = None
    external_profile: list[str] = []
    training_time_range_end: str | None = None


class _Topics(Struct):
    targets: list[_Topic] = []
    topic_names: list[str] = []


def _target(topic: _Topic) -> Target:
    addresses = [each for each in (topic.target_id, *topic.external_profile) if "://" in each]
    url = next((each for each in addresses if ".wikipedia.org/" in each), "")
    site, _, last = topic.target_id.rpartition("/wiki/" if "/wiki/" in topic.target_id else "/")
    name = f"@{last}" if "twitter.com" in site else entity_name(unquote(last).replace("_", " "))
    name = " ".join((topic.canonical_name or name).split())
    fields = {"id": topic.target_id, "name": name, "url": url or next(iter(addresses), "")}
    return checked(Target, fields)


def _hour_end(hour: str | None) -> datetime | None:
    return datetime.strptime(f"{hour}:59:59Z", "%Y-%m-%d-%H:%M:%S%z") if hour else None


def _row(number: int, cells: list[str]) -> Row:
    if len(cells) < 6:
        raise ValueError("expected team, system, document, target, confidence and rating")
    if not re.fullmatch(r"\d{1,4}(\.\d*)?", cells[4]) or not 1 <= float(cells[4]) <= 1000:
        raise ValueError(f"the confidence {cells[4][:20]!r} is not from 1 to 1000")
    if cells[5] not in ("-1", "0", "1", "2"):
        raise ValueError(f"the rating {cells[5][:20]!r} is not -1, 0, 1 or 2")
    length = int(cells[11]) if len(cells) == 12 and cells[11].isdecimal() else None
    grade, confidence = GRADES[int(cells[5]) + 1], int(float(cells[4]))
    return Row(number, cells[3], cells[2], _time_of(cells[2]), confidence, grade, length)


def _time_of(stream_id: str) -> int:
    if match := _STREAM_ID.fullmatch(stream_id):
        return int(match[1])
    raise ValueError(f"{stream_id[:60]!r} is no stream id, which is a Unix time, - and a hash")
