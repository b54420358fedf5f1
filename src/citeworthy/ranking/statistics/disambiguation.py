"""Which sense of a name the editor means: a regression on the words and the name's setting."""

import numpy as np
import regex

from citeworthy.candidates.observer import Observer
from citeworthy.candidates.pairs import Pair
from citeworthy.candidates.watchlist import Watchlist
from citeworthy.model.storage import WORDS_CITED, KeyValueStore
from citeworthy.ranking.online_regression import OnlineLogisticRegression
from citeworthy.ranking.statistics.history import History
from citeworthy.text.tokens import Hashes, hash_word, hash_words, words
from citeworthy.text.vectors import Weights

_TOKEN = regex.compile(r"\w+|[^\w\s]")
_IN_TAG = regex.compile(r"([#@])(\w*)$")
_REST_OF_WORD = regex.compile(r"\w*")
_NEARBY = 60
_MENTIONS_READ = 20
_SETTINGS_READ = 3
# A description as short as "American singer" names a class, whose members can share lessons.
_LONGEST_CLASS = 40
_SPREAD = 0x9E3779B1


class Disambiguator(Observer):
    """Learns for each target the words of its hits, such as "dealer" for Jaguar the car maker."""

    def __init__(self, storage: KeyValueStore, history: History, watchlist: Watchlist) -> None:
        self._history = history
        self._watchlist = watchlist
        self._model = OnlineLogisticRegression(storage, WORDS_CITED, "each target", step=1.1)

    def lean(self, pair: Pair) -> float:
        """How much the document is like this target's hits, in log-odds."""
        if self._model.is_blank or not _has_a_name(pair):
            return 0.0
        return self._model.lean(*self._inputs(pair))

    def learn(self, pair: Pair, hit: bool, before: bool | None) -> None:
        """Learn what the target's own record does not explain."""
        if _has_a_name(pair):
            record = self._history.record(pair)
            rate = record.match.rate(record.usual_rate)
            self._model.learn(*self._inputs(pair), rate / (1 - rate), hit)

    def save(self) -> None:
        """Write to the shelf."""
        self._model.save()

    def _inputs(self, pair: Pair) -> tuple[Hashes, Weights]:
        everywhere, weights = self._history.words(pair)
        setting = hash_words(_setting(pair))
        ones = np.ones(len(setting), np.float32)
        parts = [
            (pair.target, everywhere, weights),
            (f"setting {pair.target}", setting, 0.25 * ones),
            ("setting", setting, 0.1 * ones),
        ]
        if len(pair.document.text) > 6 * _NEARBY:
            nearby = hash_words(_nearby(pair))
            parts.append((f"near {pair.target}", nearby, self._history.weighted(nearby)))
        target = self._watchlist.get(pair.target)
        if target and 0 < len(target.description) <= _LONGEST_CLASS:
            kind = target.description.casefold()
            parts.append((f"class {kind}", everywhere, 0.7 * weights))
            parts.append((f"class setting {kind}", setting, 0.15 * ones))
        # Other numbers for the same words, so that each part gets its own weights.
        return (
            np.concatenate([(h >> 7) + (hash_word(key) >> 4) * _SPREAD for key, h, _ in parts]),
            np.concatenate([amounts for _, _, amounts in parts]),
        )


def _has_a_name(pair: Pair) -> bool:
    return bool(pair.mentions) and not pair.is_member


def _nearby(pair: Pair) -> list[str]:
    spans = (
        pair.text_of(mention)[max(0, mention.start - _NEARBY) : mention.end + _NEARBY]
        for mention in pair.mentions[:_MENTIONS_READ]
    )
    return words(" ".join(spans))


def _setting(pair: Pair) -> list[str]:
    """How the name is written, and the two tokens on either side of it."""
    cues = []
    for mention in pair.mentions[:_SETTINGS_READ]:
        text = pair.text_of(mention)
        before = text[max(0, mention.start - _NEARBY) : mention.start]
        after = text[mention.end : mention.end + _NEARBY]
        far_left, left = ["^", "^", *_TOKEN.findall(before)][-2:]
        right, far_right = [*_TOKEN.findall(after), "$", "$"][:2]
        written = "".join(map(_shape, text[mention.start : mention.end].split()))
        cues += [f"-2 {far_left}".lower(), f"-1 {left}".lower(), f"-1 shape {_shape(left)}"]
        cues += [f"+2 {far_right}".lower(), f"+1 {right}".lower(), f"+1 shape {_shape(right)}"]
        cues += [f"name {mention.name}", f"written {written}"]
        if tag := _IN_TAG.search(before):
            whole = tag[0] + "".join(_REST_OF_WORD.findall(after)[:1])
            cues += [f"tag {tag[1]} {bool(tag[2])}", f"tag {whole}".lower()]
    return cues


def _shape(token: str) -> str:
    first = token[0]
    if first.isupper():
        return "AA" if token.isupper() and len(token) > 1 else "Aa"
    return "a" if first.isalpha() else "0" if first.isdigit() else token
