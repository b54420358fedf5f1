"""Features of how the document names the target. Without a mention, all are missing."""

from bisect import bisect_right
from functools import lru_cache, partial
from math import nan

import regex
from regex import Pattern

from citeworthy.ranking.features.evidence import TextEvidence
from citeworthy.ranking.features.phrases import UNSAID, bands, count, either, times
from citeworthy.ranking.features.registry import declare_feature
from citeworthy.text.folding import is_acronym

feature = partial(declare_feature, "mentions")

_AFTER_CAPITALISED = regex.compile(r"(?<=\w,? (?!Mr|Ms|Dr)\p{Lu}\p{Ll}{1,20}[ -])")
_BEFORE_CAPITALISED = regex.compile(r"[ -]\p{Lu}\p{Ll}")
_NO_SMALL_LETTER = regex.compile(r"\P{Lowercase}")
_POSSESSIVE = regex.compile(r"['’]s\b")
_IN_LIST = regex.compile(r"(?<=(?:,|\band) (?:the )?)|(?:,| and)(?: the)? \p{Lu}")
_SENTENCE_START = regex.compile(r"(?<=(?:^|[.!?\"”]\s{1,3}|\n)(?:\p{Lu}[\w.]{0,20} ){0,4})")
_MENTIONS_READ = 50
_GUESS_RANKS = {"variant": 1, "form": 1, "core": 1, "forename": 3, "initials": 3, "people": 4}
_is_acronym = lru_cache(maxsize=50_000)(is_acronym)


def _share(
    e: TextEvidence, before: "Pattern[str] | None" = None, after: "Pattern[str] | None" = None
) -> float:
    """Of the mentions in the text, those with a match at their start or at their end."""
    some, text, found = e.in_text[:_MENTIONS_READ], e.document.text, 0
    for mention in some:
        if (before and before.match(text, mention.start)) or (
            after and after.match(text, mention.end)
        ):
            found += 1
    return found / len(some) if some else nan


@feature(either("named in the headline", "not named in the headline"), trend=1, portable=True)
def in_headline(e: TextEvidence) -> float:
    """Whether the headline names the target."""
    return e.mentions[0].in_title if e.document.title else nan


@feature(
    either("the full name appears", "only a short form of the name appears"), trend=1, portable=True
)
def in_full(e: TextEvidence) -> float:
    """Whether a name or alias appears, and not just a surname or another guess."""
    return e.pair.is_named


@feature(bands(None, 2, "matched only on a surname", 3, "matched only on a guess"), portable=True)
def guess_kind(e: TextEvidence) -> float:
    """The surest name: 0 given, 1 a form, 2 a surname, 3 a first name or initials, 4 its people."""
    if e.pair.is_named:
        return 0
    return min([_GUESS_RANKS.get(mention.guess, 2) for mention in e.mentions])


@feature(bands("named only once", 2, lambda n: f"named {times(n)}"), trend=1, portable=True)
def mention_count(e: TextEvidence) -> float:
    """Mentions in the headline and text."""
    return len(e.mentions)


@feature(
    bands("a small part of the text", 0.006, None, 0.015, "named often for its length"),
    trend=1,
    portable=True,
)
def mention_density(e: TextEvidence) -> float:
    """Mentions for each word."""
    return len(e.mentions) / (len(e.analysis.word_hashes) + 1)


@feature(
    bands(None, 400, "not named near the top"),
    trend=-1,
    portable=True,
)
def first_offset(e: TextEvidence) -> float:
    """Characters before the first mention in the text."""
    return e.in_text[0].start if e.in_text else nan


@feature(UNSAID, trend=-1, portable=True)
def first_position(e: TextEvidence) -> float:
    """Share of the text before the first mention."""
    return e.in_text[0].start / len(e.document.text) if e.in_text else nan


@feature(
    either("not named in the first sentence", "named in the first sentence"),
    trend=-1,
    portable=True,
)
def first_sentence(e: TextEvidence) -> float:
    """Sentences before the first mention in the text, up to 10."""
    if not e.in_text:
        return nan
    return bisect_right(e.pair.arrival.sentence_ends, e.in_text[0].start)


@feature(bands(None, 0.5, "named throughout"), trend=1, portable=True)
def mention_spread(e: TextEvidence) -> float:
    """Share of the text between the first mention and the last."""
    return (e.in_text[-1].start - e.in_text[0].start) / len(e.document.text) if e.in_text else nan


@feature(UNSAID, trend=1, portable=True)
def other_names(e: TextEvidence) -> float:
    """Different names used, beyond the first."""
    return len(e.names) - 1


@feature(either("named only by its initials"), portable=True)
def only_initials(e: TextEvidence) -> float:
    """Whether every mention is an acronym."""
    return all(map(_is_acronym, e.names))


@feature(UNSAID, portable=True)
def name_length(e: TextEvidence) -> float:
    """Words in the longest name that matched."""
    return max(map(len, map(str.split, e.names)))


@feature(bands("the name is in lower case", 0.5, None), trend=1, portable=True)
def capitalised(e: TextEvidence) -> float:
    """Share of the mentions that do not begin with a small letter."""
    return _share(e, before=_NO_SMALL_LETTER)


@feature(either("the surname follows another name or title"), trend=-1, portable=True)
def other_forename(e: TextEvidence) -> float:
    """Whether the first mention is a surname that follows some other capitalised word."""
    if not e.in_text:
        return nan
    first = e.in_text[0]
    return first.weak and _AFTER_CAPITALISED.match(e.document.text, first.start) is not None


@feature(bands(None, 0.5, "seems to be part of a longer name"), trend=-1, portable=True)
def runs_on(e: TextEvidence) -> float:
    """Share of the mentions that another capitalised word follows."""
    return _share(e, after=_BEFORE_CAPITALISED)


@feature(UNSAID, trend=1, portable=True)
def leads_sentences(e: TextEvidence) -> float:
    """Share of the mentions that open a sentence, titles aside."""
    return _share(e, before=_SENTENCE_START)


@feature(bands(None, 0.5, "named in a list of others"), trend=-1, portable=True)
def in_list(e: TextEvidence) -> float:
    """Share of the mentions that stand in a list."""
    return _share(e, before=_IN_LIST, after=_IN_LIST)


@feature(UNSAID, trend=-1, portable=True)
def possessive(e: TextEvidence) -> float:
    """Share of the mentions that end in "'s"."""
    return _share(e, after=_POSSESSIVE)


@feature(either(lambda n: f"names {count(n, 'other target')} of yours"))
def other_targets(e: TextEvidence) -> float:
    """Other targets for which the document is a candidate."""
    return len(e.pair.arrival.named) - (e.pair.target in e.pair.arrival.named)


@feature(either("another of your targets has the same name"), trend=-1, portable=True)
def shared_name(e: TextEvidence) -> float:
    """Whether every mention could as well be of another target."""
    return e.pair.target in e.pair.arrival.rivals


@feature(either("the short name belongs to another of your targets here"), trend=-1, portable=True)
def rival_named(e: TextEvidence) -> float:
    """Whether all its mentions are shared with a target that the document names more often."""
    return e.pair.arrival.rivals.get(e.pair.target, 0) > len(e.mentions)
