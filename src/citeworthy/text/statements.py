"""A sentence reduced to what it states: its terms, figures and names."""

from functools import lru_cache

import regex
from msgspec import Struct

from citeworthy.text.languages import ENGLISH
from citeworthy.text.tokens import terms

Terms = frozenset[str]

YEAR = regex.compile(r"1[5-9]\d\d|20\d\d")
MONTHS = frozenset(
    terms("january february march april may june july august september october november december")
)

_UNITS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_VALUES = {word: n for n, word in enumerate(_UNITS, 1)} | {
    w: 10 * n for n, w in enumerate(_TENS, 2)
}
# "One" by itself is seldom a figure.
_NUMBER_WORD = regex.compile(
    rf"(?i)\b(?:(?:{'|'.join(_TENS)})(?:-(?:{'|'.join(_UNITS)}))?|{'|'.join(_UNITS[1:])})\b"
)
_NUMBER = regex.compile(r"(?<![\p{Latin}\d])(\d+(?:[.,:]\d+)*)(?:st|nd|rd|th)?")
_WRITTEN_WORD = regex.compile(r"\d+(?:[.,:]\d+)*|\w+ty-\w+|\w+")
_THOUSANDS = regex.compile(r"[.,](?=\d{3}(?!\d))")
_CAPITALISED = regex.compile(r"(?<=[^\w][^\w]?)\p{Lu}[\p{L}\p{M}]+")
_NEGATION = regex.compile(r"(?i)\b(?:not|never|no longer|cannot|rather than|nicht|pas)\b|n['’]t\b")
_NEGATED_CLAUSE = regex.compile(r"(?:,? (?:and|but)|;) (?:\w+ ){0,2}(?:not|never)\b.*")
_ATTRIBUTION = regex.compile(
    r"\btold (?:\w+ ){1,5}?(?:that|why|how) |(?i:\baccording to) [^,.]{1,40}[,.]"
    r"|(?<=,[\"”]?) (?:\w+ ){1,3}(?:said|told|announced)\b[^,]{0,40}\.$"
)
# These tell who reported a thing and when, or only join clauses.
_FILLERS = frozenset(
    terms(
        """
        say says told according reported announced stated confirmed added mr mrs ms dr monday
        tuesday wednesday thursday friday saturday sunday today yesterday now currently since
        under during following however though although still back first between among through plans
        rather
        """
    )
)


class Statement(Struct, frozen=True, gc=False):
    """`sequence` holds the terms and figures in order, and `terms` each of them once."""

    sequence: list[str]
    terms: Terms
    figures: Terms
    names: Terms
    is_negated: bool


def statement(sentence: str, language: str = ENGLISH) -> Statement:
    """Analyse one sentence. "1,200" and "1200" are the same figure, as are "two" and "2"."""
    sequence: list[str] = []
    for place, part in enumerate(_NUMBER.split(_NUMBER_WORD.sub(_in_digits, sentence))):
        if place % 2:
            sequence.append(_THOUSANDS.sub("", part).replace(":", "."))
        else:
            sequence += (term for term in terms(part, language) if term not in _FILLERS)
    distinct = frozenset(sequence)
    # German writes every noun with a capital.
    capitalised = [] if language == "de" else _CAPITALISED.findall(sentence)
    return Statement(
        sequence,
        distinct,
        frozenset(term for term in distinct if term[0].isdigit()),
        distinct.intersection(terms(" ".join(capitalised), language)),
        _NEGATION.search(sentence) is not None,
    )


# Each of a document's targets asks about the same sentences.
@lru_cache(maxsize=2_000)
def without_attribution(sentence: str) -> str:
    """A sentence less the words that tell who said it, and to whom."""
    return _ATTRIBUTION.sub("", sentence)


def without_negated_clause(sentence: str) -> str:
    """A sentence less an ending such as "and will not stand again"."""
    return _NEGATED_CLAUSE.sub("", sentence)


def as_written(sentence: str, wanted: Terms, language: str) -> str:
    """The first run of words in a sentence whose terms are among `wanted`."""
    run: list[regex.Match[str]] = []
    for word in _WRITTEN_WORD.finditer(sentence):
        if wanted & statement(word[0], language).terms:
            run.append(word)
        elif run:
            break
    return sentence[run[0].start() : run[-1].end()] if run else ""


def _in_digits(number: regex.Match[str]) -> str:
    return str(sum(_VALUES.get(word, 0) for word in number[0].casefold().split("-")))
