"""A document's own sentences without markup, and the one that shows why it matched."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise

from msgspec import Struct

from citeworthy.model.records import Document, Mention
from citeworthy.model.results import Passage
from citeworthy.text.sentences import Span, sentence_spans

LONGEST_SENTENCE = 500
"""A longer one is mostly a table or a list that lost its line breaks, and is shown in part."""

_QUOTE_TAG = re.compile(r"\[(/?)quote\b[^\]\n]{0,300}\]", re.IGNORECASE)
_NOT_OWN_PROSE = re.compile(
    r"^[ \t]*>.*|^On .{10,200}\n?.{0,100}wrote:[ \t]*$|^[ \t]*```(?s:.*?)(?:^[ \t]*```|\Z)",
    re.MULTILINE,
)
_LINK_TARGET = r"\((?:[^()\s]|\([^()\s]{0,200}\)){1,2000}(?: \"[^\"]{0,200}\")?\)"
_LINK = re.compile(rf"(!?)\[([^\[\]]{{0,300}})\]{_LINK_TARGET}")
_MARKUP = re.compile(
    r" ?[(<]https?://[^\s()<>]+[)>]| ?https?://\S*[^\s.,;:!?)]|\[\^?\d{1,3}\]|\[citation needed\]"
    r"|\[/?(?:[biu]|url|img|code|details|spoiler)(?:=[^\]]{0,300})?\]|\*\*|`"
    r"|^(?:#{1,6}|[-*+•]|\d{1,2}[.)]) "
)
_EMPHASIS = re.compile(r"(?<![\w*])([*_])(?=\w)([^*_]{1,200})(?<=\S)\1(?![\w*])")
# Text taken from a web page may have lost the break between two paragraphs: "the times.Samsung is".
_LOST_BREAK = re.compile(r"(?<=[a-z]{3}\.)(?=[A-Z][a-z]+ [a-z].{60})(?<=.{60})")
_AROUND_MENTION = 3_000
_MENTIONS_TRIED = 20
_READ_FOR_OPENING = 20_000
_OPENING = 260
_SHORT_POST = 320


class Sentence(Struct, frozen=True, gc=False):
    """A sentence on one line and without markup, with its span in the original text."""

    start: int
    end: int
    text: str
    is_heading: bool = False


def own_sentences(text: str) -> Iterator[Sentence]:
    """The sentences of a text, without code and without what it quotes from other posts."""
    return _sentences(_own_text(text))


def passage(document: Document, mentions: Sequence[Mention]) -> Passage:
    """The sentence with the best mention, or else the opening of the author's own words."""
    # The headline is shown anyway, so a mention in the text tells more.
    best = sorted(mentions, key=lambda m: (m.in_title, m.weak, m.start))[:_MENTIONS_TRIED]
    last = max((mention.end for mention in best if not mention.in_title), default=0)
    own = _own_text(document.text[: max(last + _AROUND_MENTION, _READ_FOR_OPENING)])
    for mention in best:
        if mention.in_title:
            found = highlight(_one_line(document.title), [written_name(document, mention)])
        else:
            start = max(0, mention.start - _AROUND_MENTION)
            near = _sentences(own[start : mention.end + _AROUND_MENTION])
            spans = (mention.start - start, mention.end - start)
            is_whole = is_short_post(document)
            holding = [
                s.text for s in near if is_whole or (s.start < spans[1] and spans[0] < s.end)
            ]
            found = highlight(" ".join(holding), [written_name(document, mention)])
        if found.match:
            return found
    first = [each.text for each in islice(_sentences(own), 10)]
    while len(first) > 1 and len(" ".join(first)) > _OPENING:
        first.pop()
    return Passage(after=opening(" ".join(first) or document.text, LONGEST_SENTENCE))


def is_short_post(document: Document) -> bool:
    """Whether a document is best shown whole."""
    return not document.title and len(document.text) <= _SHORT_POST


def written_name(document: Document, mention: Mention) -> str:
    """A name as the document writes it."""
    text = document.title if mention.in_title else document.text
    return _one_line(text[mention.start : mention.end])


def highlight(sentence: str, names: Iterable[str]) -> Passage:
    """A sentence split around the first of the names that it holds."""
    for name in filter(None, names):
        whole_word = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", sentence)
        if (start := whole_word.start() if whole_word else sentence.find(name)) >= 0:
            before, after = sentence[:start], sentence[start + len(name) :]
            if len(sentence) > LONGEST_SENTENCE:
                if len(before) > _OPENING // 2:
                    before = "…" + before[-_OPENING // 2 :].split(" ", 1)[-1]
                after = _shorten(after, _OPENING // 2)
            return Passage(before, name, after)
    return Passage(after=_shorten(sentence, LONGEST_SENTENCE))


def opening(text: str, length: int) -> str:
    """A text's first words."""
    return _shorten(_one_line(text[: 4 * length]), length)


def _own_text(text: str) -> str:
    """The text with line breaks in place of quotations and code, so that positions stay."""
    pieces: list[str] = []
    depth = done = 0
    for tag in _QUOTE_TAG.finditer(text):
        between = text[done : tag.start()]
        pieces += ("\n" * len(between) if depth else between, "\n" * len(tag[0]))
        depth, done = max(0, depth + (-1 if tag[1] else 1)), tag.end()
    return _NOT_OWN_PROSE.sub(lambda found: "\n" * len(found[0]), "".join(pieces) + text[done:])


def _sentences(text: str) -> Iterator[Sentence]:
    for start, end in _spans(text):
        written = _one_line(text[start:end])
        unlinked = _LINK.sub(lambda link: "" if link[1] else link[2], written)
        if clean := _one_line(_EMPHASIS.sub(r"\2", _MARKUP.sub("", unlinked))):
            yield Sentence(start, end, clean, written.startswith(("# ", "##")))


def _spans(text: str) -> Iterator[Span]:
    for start, end in sentence_spans(text):
        breaks = (start + found.start() for found in _LOST_BREAK.finditer(text[start:end]))
        yield from pairwise((start, *breaks, end))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _shorten(text: str, length: int) -> str:
    if len(text) <= length:
        return text.rstrip()
    start = text[:length].rsplit(" ", 1)[0]
    return start + (" …" if start.endswith((".", "!", "?")) else "…")
