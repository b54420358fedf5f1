"""Seeded queries of every kind, each as a user writes it and as OpenSearch takes it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from citeworthy import Document

# Subjects' words are in up to one document of a hundred, and the words beside them in up to half.
_RAREST, _SUBJECT_SHARE, _COMMON_SHARE = 3, 0.01, 0.5
_SITES, _AUTHORS, _LANGUAGES = 200, 500, ("en", "en", "en", "de", "fr")


class Mixed(NamedTuple):
    """One query in both spellings."""

    text: str
    json: dict


def with_fields(document: Document) -> Document:
    """The document with a made-up site, author and language, since `reuters` has none."""
    number = int(document.id.partition("-")[2])
    return replace(
        document,
        url=f"https://site{number % _SITES}.example/{document.id}",
        author=f"Ada Quill{number % _AUTHORS}",
        lang=_LANGUAGES[number // _SITES % len(_LANGUAGES)],
    )


def mixed_queries(sample: Sequence[Document], count: int) -> list[Mixed]:
    """Ten shapes in turn. The words of a query come from one document, so that some match."""
    writer = _Writer(sample)
    return [writer.query(number % 10) for number in range(count)]


class _Writer:
    def __init__(self, sample: Sequence[Document]) -> None:
        self._random = Random(0)
        texts = [re.findall(r"\w+", each.text.lower()) for each in sample]
        counts = Counter(word for words in texts for word in set(words))
        plain = {w: n for w, n in counts.items() if w.isalpha() and len(w) > 3 and n >= _RAREST}
        self._rare = {word for word, n in plain.items() if n <= _SUBJECT_SHARE * len(texts)}
        self._usable = {word for word, n in plain.items() if n <= _COMMON_SHARE * len(texts)}
        self._common = sorted(self._usable - self._rare)
        self._texts = [words for words in texts if len(self._rare.intersection(words)) >= 3]

    def query(self, shape: int) -> Mixed:
        random = self._random
        words = random.choice(self._texts)
        a, b, c = random.sample(sorted(self._rare.intersection(words)), 3)
        x, y = random.sample(sorted(self._usable.intersection(words) - {a}), 2)
        phrase = " ".join(next(pair for pair in pairwise(words) if a in pair))
        site, author = random.randrange(_SITES), random.randrange(_AUTHORS)
        return [
            lambda: _all(_word(a), _word(x)),
            lambda: _all(_any(_word(a), _word(b)), _any(_word(x), _word(c))),
            lambda: _phrase(phrase),
            lambda: _all(_word(a), _word(x), without=_word(random.choice(self._common))),
            lambda: _all(_prefix(a[: max(5, len(a) - 2)]), _word(x)),
            lambda: _near(a, x, random.randint(2, 10)),
            lambda: _all(_word(a, "title"), _word(x)),
            lambda: _all(_any(_phrase(phrase), _word(b)), _word(x), _exact("lang", "en")),
            lambda: _all(_word(x), _exact("site", f"site{site}.example")),
            lambda: _all(_any(_word(x), _word(y)), _word(f"quill{author}", "author")),
        ][shape]()


def _word(word: str, field: str = "") -> Mixed:
    return Mixed(f"{field}:{word}" if field else word, {"term": {field or "text": word}})


def _exact(field: str, value: str) -> Mixed:
    return Mixed(f"{field}:{value}", {"term": {field: value}})


def _phrase(words: str) -> Mixed:
    return Mixed(f'"{words}"', {"match_phrase": {"text": words}})


def _prefix(letters: str) -> Mixed:
    return Mixed(f"{letters}*", {"prefix": {"text": letters}})


def _near(one: str, other: str, distance: int) -> Mixed:
    clauses = [{"span_term": {"text": word}} for word in (one, other)]
    near = {"span_near": {"clauses": clauses, "slop": distance, "in_order": False}}
    return Mixed(f"{one} NEAR/{distance} {other}", near)


def _any(*clauses: Mixed) -> Mixed:
    text = " OR ".join(clause.text for clause in clauses)
    return Mixed(f"({text})", {"bool": {"should": [clause.json for clause in clauses]}})


def _all(*clauses: Mixed, without: Mixed | None = None) -> Mixed:
    text = " AND ".join(clause.text for clause in clauses)
    json = {"filter": [clause.json for clause in clauses]}
    if without:
        text, json = f"{text} NOT {without.text}", json | {"must_not": without.json}
    return Mixed(text, {"bool": json})
