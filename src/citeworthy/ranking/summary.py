"""An extractive summary: the whole sentences that tell a new reader what a document is about.

A page wants a document's most citable sentence, wherever it stands. A summary must also make sense
alone, so it favours the opening and the words of the headline.
"""

import re
from itertools import islice

from citeworthy.model.records import Document
from citeworthy.ranking.pages.comparison import key_sentences
from citeworthy.ranking.pages.features import ends_as_sentence, is_boilerplate, refers_back
from citeworthy.text.analyser import terms_of
from citeworthy.text.languages import language_of
from citeworthy.text.passages import Sentence, own_sentences

_READ, _SENTENCES_READ = 12_000, 40
_SHORTEST, _LONGEST = 30, 420
_FULL_LENGTH, _OPENING = 80, 500
_CAPTION_LENGTH = 300
_QUOTES = ("“", '"')
_ANNOUNCES = re.compile(
    r"\b(?:in this (?:post|write-?up|paper|article)|propos|present|introduc|announc|releas|publish"
    r"|disclos|shar(?:e|ing)\b)",
    re.IGNORECASE,
)
# A caption's line names the picture's maker, or begins with a player's label.
_CAPTION = re.compile(
    r"^(?:CLOSE|WATCH|VIDEO|RELATED|Related|READ MORE|(?:Image|Media) caption):? [A-Z]"
    r"|\b(?:Photo(?:graph)?|Image|Illustration|Credit)(?::| by) [A-Z]|\b(?:Getty Images|AP Photo)\b"
)
# It continues an argument, or has lost its first words with a link.
_MIDWAY = re.compile(r"(?:Again|Further|Furthermore|Meanwhile)\b|[a-z]+ ")
# "LONDON (Reuters) - "
_DATELINE = re.compile(
    r"^[A-Z][\w .,/]{0,50}(?:\([\w .]{2,30}\) ?[-–—]{0,2}|[A-Z]{3} [-–—]{1,2}) (?=\S)"
)


def summarise(document: Document, most: int = 2) -> str:
    """Its best sentence, and the next if `most` and the length allow; or a short post whole."""
    own = list(islice(own_sentences(document.text[:_READ]), _SENTENCES_READ))
    if not document.title and len(whole := " ".join(each.text for each in own)) <= _LONGEST:
        return whole
    places = [n for n, each in enumerate(own) if _can_be_quoted(each, document)]
    if not places:
        return ""
    language, keys = language_of(document), key_sentences(document, limit=3)
    title = set(terms_of(document.title[:_LONGEST], language))

    def worth(rank: int) -> float:
        text = own[places[rank]].text
        shared = len(title.intersection(terms_of(text, language))) / max(len(title), 1)
        bonus = 0.25 * (text in keys) + 0.3 * bool(_ANNOUNCES.search(text))
        cost = 0.6 * refers_back(text) + 0.4 * text.endswith("?")
        cost += 0.7 * text.startswith(_QUOTES) + 0.9 * bool(_MIDWAY.match(text))
        return shared + 1 / (1 + 0.3 * rank) + bonus - cost + min(len(text) / _FULL_LENGTH, 1)

    best = places[max(range(len(places)), key=worth)]
    summary = _DATELINE.sub("", own[best].text).lstrip("-–— ")
    if most > 1 and best + 1 in places and len(summary) + len(own[best + 1].text) < _LONGEST:
        between = document.text[own[best].end : own[best + 1].start]
        # A quotation, a picture or code stood between them.
        return summary + (" […] " if between.strip() else " ") + own[best + 1].text
    return summary


def opens_with_summary(document: Document) -> bool:
    """Whether its opening has a full sentence that sums it up, and needs nothing before it."""
    summary = summarise(document, 1)
    is_early = summary[:_SHORTEST] in " ".join(document.text[:_OPENING].split())
    needs_context = refers_back(summary) or summary.startswith(_QUOTES) or _MIDWAY.match(summary)
    return len(summary) >= _FULL_LENGTH and is_early and not needs_context


def _can_be_quoted(sentence: Sentence, document: Document) -> bool:
    text, title = sentence.text, document.title
    before = document.text[max(sentence.start - _CAPTION_LENGTH, 0) : sentence.start]
    after = document.text[sentence.start : sentence.end + _CAPTION_LENGTH]
    line = before.rpartition("\n")[2] + after.partition("\n")[0]
    if len(line) < _CAPTION_LENGTH and _CAPTION.search(line):
        return False
    is_whole = ends_as_sentence(sentence) and not text.endswith((":", "…", "..."))
    is_whole &= text.count("“") == text.count("”") and text.count('"') % 2 == 0
    is_prose = not sentence.is_heading and not is_boilerplate(sentence) and text != title
    return is_whole and is_prose and _SHORTEST <= len(text) <= _LONGEST
