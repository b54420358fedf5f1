"""Mailing lists: mbox files and single messages. Quoted lines begin with ">"."""

import email
import email.policy
import re
from collections.abc import Iterator
from email.message import EmailMessage, MIMEPart
from email.utils import parseaddr
from typing import cast

from w3lib.encoding import html_to_unicode

from citeworthy.formats.readers.markup import plain, trusted_charset, web_link, without_controls
from citeworthy.formats.readers.pages import parse_page
from citeworthy.formats.readers.validation import digest, distinct, reads, stated_time, validate
from citeworthy.formats.reading import Reading
from citeworthy.formats.streams import HEAD, DamageError, Input
from citeworthy.model.errors import InputError
from citeworthy.model.records import Account, Document
from citeworthy.text.urls import urls_in

READ_OF_A_MESSAGE = 10_000_000
LONGEST_HEADER = 20_000

# The library's parser for MIME headers takes quadratic time.
_POLICY = email.policy.default.clone(
    header_factory=lambda name, value: email.policy.default.header_factory(name, value[:1_000])
)
_LONGEST_STUB = 150
_MOST_THREADS = 100_000
# Not every archiver escapes a "From " in the text, so the date is needed too.
_OPENING = re.compile(rb"From \S.{0,300}? (\w{3} \w{3} +\d\d? \d\d:\d\d[^\r\n]{0,20} \d{4})\b")
_ESCAPED_FROM = re.compile(rb">+From ")
_MESSAGE_ID = re.compile(r"<([^<>\s]+)>")
_PIPERMAIL_SENDER = re.compile(r"(\S+) at (\S+) \((.*)\)")
_LIST_PREFIX = re.compile(r"^((?:re: ?)*)\[[\w.-]+\] ?(?:re: ?)*", re.IGNORECASE)
_ENDING = re.compile(
    r"^(?:-- |-{10,20} next part -{10,20}|_{20,80}\n[^\n]{1,100} mailing list\b.*)$", re.MULTILINE
)
_UNMARKED_QUOTE = re.compile(
    r"^(?:-{3,9} ?Original Message ?-{3,9}|From: .*\n(?:Sent|Date): .*\n(?:To|Cc|Subject): .*)$",
    re.MULTILINE | re.IGNORECASE,
)
_ATTRIBUTION = re.compile(
    r"^(?:On .{5,200}\n(?!>).{0,100}|(?!>).{1,300})(?:wrote|writes|schrieb.{0,100}|a écrit"
    r"|escribió) ?:(?=\n{1,3}>)",
    re.MULTILINE,
)


def read_mail(source: Input, reading: Reading) -> Iterator[tuple[int, Document]]:
    """Each message with the line where it begins. Attachments are passed over."""
    threads: dict[str, str] = {}
    source.last_pass()
    for line, filed, data in _messages(source, reading):
        try:
            document = _document(data, filed, threads, source, reading)
        except InputError as error:
            reading.problem(source, line, error)
            continue
        if len(threads) >= _MOST_THREADS:
            threads = dict(list(threads.items())[_MOST_THREADS // 2 :])
        threads[document.id] = document.thread
        yield line, document


def letters_in(source: Input, reading: Reading) -> Iterator[tuple[Document, str]]:
    """Each message with its HTML part, if it has one. Raises InputError."""
    for _, filed, data in _messages(source, reading):
        document = _document(data, filed, {}, source, reading)
        html = email.message_from_bytes(data, policy=_POLICY).get_body(("html",))
        yield document, _content(html) if html else ""


def _messages(source: Input, reading: Reading) -> Iterator[tuple[int, str, bytes]]:
    """The line, the date of filing and the first bytes of each message."""
    start, filed, data = 1, "", bytearray()
    number = 1
    with source.open() as stream:
        try:
            while line := stream.readline(HEAD):
                if opening := _OPENING.match(line):
                    if data:
                        yield start, filed, bytes(data)
                    start, filed, data = number, opening[1].decode(errors="replace"), bytearray()
                elif len(data) < READ_OF_A_MESSAGE:
                    data += line[1:] if filed and _ESCAPED_FROM.match(line) else line
                number += line.endswith(b"\n")
        except DamageError as error:
            reading.problem(source, number, error)
            return
    if b"\n\n" in data or b"\n\r\n" in data:
        yield start, filed, bytes(data)
    else:
        reading.problem(source, start, "the message is cut off in its headers")


@reads("the message")
def _document(
    data: bytes, filed: str, threads: dict[str, str], source: Input, reading: Reading
) -> Document:
    message = email.message_from_bytes(data, policy=_POLICY)
    headers = _Headers(message)
    if (saved_page := headers.raw("snapshot-content-location")) and (
        html := message.get_body(("html",))
    ):
        # A browser's "single file" is a page in the form of a mail.
        return parse_page(cast(bytes, html.get_payload(decode=True)), saved_page, seen=source.saved)
    text, links = _body(message)
    title = _LIST_PREFIX.sub(r"\1", headers.text("subject"))
    name, address = _sender(headers)
    time, note = stated_time(re.sub(r"\(.*", "", headers.raw("date")))
    if time and note and (warning := f"{source.name}: {note}") not in reading.warnings:
        reading.warnings.append(warning)
    time = time or stated_time(filed)[0]
    id = next(iter(headers.ids("message-id")), "") or f"mail:{digest(address, title, text)}"
    references = headers.ids("references")
    reply_to = next(iter(headers.ids("in-reply-to") or references[-1:]), "")
    list_id = headers.ids("list-id")
    return validate(
        Document(
            id=id,
            time=time or source.saved,
            undated=time is None,
            title=title,
            text=text,
            url=web_link(headers.raw("archived-at").strip("<> ")),
            author=address,
            account=Account(name=name or address.partition("@")[0]),
            source=list_id[0] if list_id else "mail",
            links=links,
            reply_to=reply_to,
            thread=threads.get(reply_to) or next(iter(references), reply_to) or id,
        )
    )


class _Headers:
    """Headers as text. The library's parsers for addresses and ids reject much real mail."""

    def __init__(self, message: EmailMessage) -> None:
        self._values = {name.lower(): value for name, value in reversed(list(message.raw_items()))}

    def raw(self, name: str) -> str:
        value = " ".join(self._values.get(name, "")[:LONGEST_HEADER].split())
        return value.encode(errors="surrogateescape").decode(errors="replace")

    def text(self, name: str) -> str:
        return _decoded(self.raw(name))

    def ids(self, name: str) -> list[str]:
        return _MESSAGE_ID.findall(self.raw(name))


def _decoded(header: str) -> str:
    return " ".join(without_controls(email.policy.default.header_factory("x", header)).split())


def _sender(headers: _Headers) -> tuple[str, str]:
    sender = headers.raw("from")
    if hidden := _PIPERMAIL_SENDER.fullmatch(sender[:500]):
        name, address = hidden[3], f"{hidden[1]}@{hidden[2]}"
    else:
        name, address = parseaddr(sender)
    name, via, _ = _decoded(name).partition(" via ")
    if via:
        # A list that sends under its own address would make all its members one author.
        real = parseaddr(headers.raw("x-original-from") or headers.raw("reply-to"))[1]
        address = real if real and real != address else f"{name} via {address}"
    return name.strip("'"), (address or sender).lower()


def _body(message: EmailMessage) -> tuple[str, tuple[str, ...]]:
    """The text without signature or list footer, and the links that its author wrote."""
    part = _readable_part(message)
    if part is None:
        return "", ()
    text = without_controls(_content(part)).replace("\r\n", "\n")
    links: tuple[str, ...] = ()
    if part.get_content_subtype() == "html":
        text, links = plain(text, mark_quotes=True)
    elif str(part.get_param("format")).lower() == "flowed":
        text = _unwrapped(text, joiner="" if str(part.get_param("delsp")).lower() == "yes" else " ")
    if quote := _UNMARKED_QUOTE.search(text):
        text = text[: quote.start()] + _quoted(text[quote.start() :].rstrip())
    text = _ENDING.split(text, maxsplit=1)[0]
    text = _ATTRIBUTION.sub(lambda match: _quoted(match[0]), text).strip()
    own = "\n".join(line for line in text.splitlines() if not line.startswith(">"))
    return text, distinct([*links, *urls_in(own)])


def _readable_part(message: EmailMessage) -> MIMEPart | None:
    """The plain part, unless it is blank or only a pointer to the HTML one."""
    part, html = message.get_body(("plain",)), message.get_body(("html",))
    if part is None or html is None:
        return html if part is None else part
    written = len(_content(part).split())
    is_stub = written < _LONGEST_STUB and len(plain(_content(html)).text.split()) > 1.5 * written
    return html if is_stub else part


def _content(part: MIMEPart) -> str:
    data = cast(bytes, part.get_payload(decode=True))
    charset = trusted_charset(data, str(part.get("content-type"))) or part.get_content_charset()
    return html_to_unicode(f"charset={charset}", data)[1]


def _unwrapped(text: str, joiner: str) -> str:
    """RFC 3676: a line that ends in a space goes on in the next one of the same depth."""
    paragraphs: list[tuple[int, list[str]]] = []
    goes_on = False
    for line in text.split("\n"):
        rest = line.lstrip(">")
        depth, rest = len(line) - len(rest), rest.removeprefix(" ")
        if not goes_on or paragraphs[-1][0] != depth or rest == "-- ":
            paragraphs.append((depth, []))
        goes_on = rest.endswith(" ") and rest != "-- "
        paragraphs[-1][1].append(rest[:-1] + joiner if goes_on else rest)
    return "\n".join(">" * depth + " " * bool(depth) + "".join(each) for depth, each in paragraphs)


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}" for line in text.split("\n"))
