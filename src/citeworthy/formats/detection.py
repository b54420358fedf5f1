"""Which format an input is in. Its content says so, not its name."""

import re
from functools import partial

from citeworthy.formats import loaders
from citeworthy.formats.fields import named_values, record_type
from citeworthy.formats.jsonl import objects_on_lines, spread_objects
from citeworthy.formats.readers import kba
from citeworthy.formats.reading import File, Reading, UnrecognisedError, first_look
from citeworthy.formats.rows import Rows, no_rows, objects_file, table_file
from citeworthy.formats.streams import Input
from citeworthy.model.errors import refuse
from citeworthy.model.records import Record

_SAMPLE = 10
_WORKSPACE = re.compile(rb'\{"citeworthy_dump"|SQLite format 3.{53}Cite', re.DOTALL)
_WARC = re.compile(r"\s*WARC/\d")
_MBOX = re.compile(r"\s*From \S.*\n[\w-]+: ")
_MAIL_HEADER = re.compile(r"(?:[\w-]+:.*\n(?:[ \t].*\n)*)+")
_MARKUP = re.compile(r"\s*(<|HTTP/\d)")
_ROOT = re.compile(
    r"<(?:\w+:)?(rss|feed|rdf|opml|mediawiki|html|!doctype html|head|body)[\s>]", re.I
)
_PIECE_OF_A_PAGE = re.compile(r"<(title|meta|article|div|p|h1)[\s>]", re.IGNORECASE)
_JSON_FEED = re.compile(r'"version"\s*:\s*"https?:[\\/]+jsonfeed\.org')
_OBJECT_ON_A_LINE = re.compile(r"^\{.*(\}[ \t\r]*$|\Z)", re.MULTILINE)
_JSON_ARRAY = re.compile(r"\s*\[\s*(\[\s*)?[{\]]")


def recognise(source: Input, reading: Reading, expect: type[Record] | None = None) -> File:
    """Raises InputError, so that all files can be checked before anything is changed."""
    head = source.head()
    text = head.decode("utf-8-sig", "replace")
    # Markup may be in UTF-16, whose ASCII shows through once the zeros are gone.
    narrow = text.lstrip("\ufffd").replace("\0", "")
    if _WORKSPACE.match(head):
        raise UnrecognisedError(
            f"{source.name} holds a whole workspace, which is restored and not imported",
            hint="run citeworthy restore FILE --db NEW.db",
        )
    if _WARC.match(text):
        return loaders.warc(source, reading)
    if _MBOX.match(text) or _is_message(text):
        return loaders.mail(source, reading)
    if head.startswith(b"PK\x03\x04"):
        what = "an archive within an archive, or an office document: unpack it, or save it as CSV"
        raise UnrecognisedError(f"{source.name} is {what}")
    if _MARKUP.match(narrow) and (file := _markup_file(source, head, narrow, reading)):
        return file
    if b"\0" in head[:100].lstrip().partition(b"\n")[0]:
        file = loaders.chunk(source, head, reading)
    elif kba.is_topics(head):
        file = loaders.kba_topics(source, reading)
    elif kba.is_judgments(head):
        file = loaders.kba_judgments(source, reading)
    else:
        file = (
            _json_file(source, head, text, reading, expect)
            or (None if text.lstrip().startswith("{") else table_file(source, reading))
            # JSON Lines may begin with a line that is none.
            or objects_file(source, partial(objects_on_lines, source), reading, expect)
        )
    if file is None:
        raise no_rows(source, head, reading)
    return file


def _is_message(text: str) -> bool:
    headers = _MAIL_HEADER.match(text)
    names = set(re.findall(r"(?m)^[\w-]+", headers[0].lower())) if headers else set()
    return "from" in names and bool(names & {"message-id", "date"})


def _markup_file(source: Input, head: bytes, text: str, reading: Reading) -> File | None:
    root = found[1].lower() if (found := _ROOT.search(text)) else ""
    if root == "mediawiki":
        raise UnrecognisedError(
            f"{source.name} is a Wikipedia dump, which gives profiles of targets and no documents",
            hint="run citeworthy watch add NAME --dump FILE",
        )
    if root == "opml":
        return File(source, ("sources",))
    if edition := loaders.techmeme(source, head, reading, is_feed=root == "rss"):
        return edition
    if root in ("rss", "feed", "rdf"):
        return loaders.feed(source, reading)
    return loaders.page(source, reading) if root or _PIECE_OF_A_PAGE.search(text) else None


def _json_file(
    source: Input, head: bytes, text: str, reading: Reading, expect: type[Record] | None
) -> File | None:
    if not text.lstrip().startswith(("{", "[", "window.", "event:", ":")):
        return None
    # Imported late: they need an HTML parser.
    from citeworthy.formats.readers import personal, social

    if social.EVENT_STREAM.match(head.lstrip()):
        return social.event_stream_file(source, reading)
    if text.lstrip().startswith("{") and _JSON_FEED.search(text):
        return loaders.feed(source, reading)
    if file := personal.personal_file(source, text, reading):
        return file
    objects = _layout(source, text)
    sample, problems = first_look(objects, _SAMPLE)
    if not sample:
        if problems and (_JSON_ARRAY.match(text) or text.lstrip().startswith("{")):
            refuse(problems[0])
        return File(source, ()) if _JSON_ARRAY.match(text) else None
    if sample[0].keys() >= {"labels", "claims"} or sample[0].keys() >= {"entities", "success"}:
        raise UnrecognisedError(f"{source.name} holds Wikidata entities, and no posts")
    is_named = reading.columns and record_type(named_values(sample[0], reading.columns))
    if not is_named and (file := social.social_file(source, objects, sample, reading)):
        return file
    return objects_file(source, objects, reading, expect)


def _layout(source: Input, text: str) -> Rows:
    """JSON Lines, unless the file is an array or its first object runs over several lines."""
    text = text.lstrip()
    is_spread = text.startswith("{") and "\n" in text and not _OBJECT_ON_A_LINE.search(text)
    if not is_spread and not _JSON_ARRAY.match(text):
        return partial(objects_on_lines, source)
    return partial(spread_objects, source)
