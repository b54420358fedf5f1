"""The paper's tables 4 to 6, and the similarity to its two language models."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import log2, nan

import numpy as np
import regex
from msgspec import Struct

from citeworthy.candidates.pairs import Pair
from citeworthy.experiments.papers.entities.language_models import cosine, counted
from citeworthy.index.names.matcher import Matcher
from citeworthy.model.names import Name
from citeworthy.model.records import HOUR, Mention, Target
from citeworthy.ranking.statistics.bursts import Bursts
from citeworthy.text.tokens import words
from citeworthy.text.vectors import SparseVector

RELATIONS = ("incoming", "outgoing", "mutual")
NAMES = (
    "has_title",
    "word_count",
    "distinct_words",
    "entropy",
    "tf_title",
    "tf_document",
    "snippet_coverage",
    *(f"tf_{relation}" for relation in RELATIONS),
    "kleinberg_1h",
    "match_24h",
    "reference_similarity",
    "dynamic_similarity",
)

_BLANK_LINE_OR_INDENT = regex.compile(r"\n\s*\n|\n(?=[ \t])")
_LINE_BREAK = regex.compile(r"\n")


class Timeline(Struct, array_like=True):
    """An entity's matches: the automaton up to the last full hour, and the latest hours' counts."""

    bursts: Bursts = Bursts()
    counts: dict[int, int] = {}

    def add(self, time: float) -> None:
        """Count a match."""
        hour, last = int(time // HOUR), max(self.counts, default=None)
        if last is not None and hour > last:
            self.bursts = self.bursts.after(self.counts[last])
            if hour > last + 1:
                self.bursts = self.bursts.after(0, hour - last - 1)
        hour = max(hour, last or hour)
        self.counts = {h: count for h, count in self.counts.items() if h > hour - 24}
        self.counts[hour] = self.counts.get(hour, 0) + 1

    @property
    def kleinberg(self) -> int:
        """The burst's level with this hour so far; negative if it is below the last hour's."""
        level = self.bursts.after(self.counts[max(self.counts)]).level
        return -level if level < self.bursts.level else level


class PairText:
    """A pair as the paper reads it: the whole document, and the paragraphs that name the entity."""

    def __init__(self, pair: Pair) -> None:
        self.pair = pair
        self.mentions = variant_mentions(pair)
        # Quoted lines and links count too, as the mentions in them do.
        self.words = words(f"{pair.document.title} {pair.document.text}")
        self.snippet = " ".join(_paragraphs_with(pair, self.mentions))
        self.whole_bag, self.snippet_bag = (
            counted(f"{pair.document.title} {pair.document.text}"),
            counted(self.snippet),
        )


def variant_mentions(pair: Pair) -> list[Mention]:
    """The mentions of names in the entity's profile. The paper guesses none."""
    return [mention for mention in pair.mentions if not mention.weak or mention.guess == "variant"]


def static_features(pair_text: PairText, target: Target, timeline: Timeline) -> list[float]:
    """All the features but the last, which hangs on the system's own grades."""
    document, size = pair_text.pair.document, len(pair_text.words) or 1
    frequencies = Counter(pair_text.words).values()
    in_title = sum(mention.in_title for mention in pair_text.mentions)
    return [
        bool(document.title),
        len(pair_text.words),
        len(frequencies),
        -sum(count / size * log2(count / size) for count in frequencies),
        in_title / (len(words(document.title)) or 1) if document.title else nan,
        len(pair_text.mentions) / size,
        len(words(pair_text.snippet)) / size,
        *(count / size for count in _mean_relation_counts(target, document.title, document.text)),
        timeline.kleinberg,
        sum(timeline.counts.values()) - 1,
        cosine(pair_text.whole_bag, _reference_model(target.reference or target.description)),
    ]


def _paragraphs_with(pair: Pair, mentions: Sequence[Mention]) -> list[str]:
    text = pair.document.text
    breaks = _BLANK_LINE_OR_INDENT if _BLANK_LINE_OR_INDENT.search(text) else _LINE_BREAK
    edges = [0, *(found.end() for found in breaks.finditer(text)), len(text)]
    starts = [mention.start for mention in mentions if not mention.in_title]
    places = sorted(set(np.searchsorted(edges, starts, side="right").tolist()))
    title = [pair.document.title] if len(starts) < len(mentions) else []
    return title + [text[edges[place - 1] : edges[place]] for place in places]


def _mean_relation_counts(target: Target, *texts: str) -> list[float]:
    groups = tuple(getattr(target.relations, relation) for relation in RELATIONS)
    found = _relation_matcher(groups).find(texts) if any(groups) else []
    counts = Counter(name.target for matches in found for _, _, name in matches)
    sizes = zip(RELATIONS, map(len, groups), strict=True)
    return [counts[relation] / size if size else nan for relation, size in sizes]


@lru_cache(maxsize=256)
def _relation_matcher(groups: tuple[tuple[str, ...], ...]) -> Matcher:
    kinds = zip(RELATIONS, groups, strict=True)
    return Matcher(Name(relation, name) for relation, names in kinds for name in names)


@lru_cache(maxsize=256)
def _reference_model(text: str) -> SparseVector:
    return counted(text)
