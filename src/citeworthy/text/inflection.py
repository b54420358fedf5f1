"""The forms that one name takes: with endings or prefixes, and in either Chinese script."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import product
from typing import Any

from citeworthy.text.declensions import DECLENSIONS
from citeworthy.text.folding import fold, has_unspaced

# A shorter word, with an ending or prefix, is most often another word.
_SHORTEST_BASE = 3
_CHOICES = re.compile(r"\(([^)]*)\)|([^(]+)")


class Inflector:
    """Undoes one language's inflections. It takes and gives folded words."""

    def __init__(self, language: str) -> None:
        tables = DECLENSIONS[language]
        self._endings, self._stems = _Rules(tables.endings), _Rules(tables.stems)
        self._phrases, self._prefixes = _Rules(tables.phrases), _Rules(tables.prefixes)

    def bases(self, word: str, *, is_first: bool, is_alone: bool) -> set[str]:
        """What a word may stand for in a name, itself aside. `is_alone` if it is all the name."""
        found = set(self._endings.undo_suffix(word))
        found.update([base for stem in found for base in self._stems.undo_suffix(stem)])
        if not is_alone:
            found.update(self._phrases.undo_suffix(word))
        if is_first:
            found.update(self._prefixes.undo_prefix(word))
        return {base for base in found if len(base) >= _SHORTEST_BASE and base != word}


@lru_cache(maxsize=200)
def inflector(language: str) -> Inflector | None:
    """The inflector of a language, if it inflects names."""
    return Inflector(language) if language in DECLENSIONS else None


def chinese_spellings(name: str) -> list[str]:
    """A name's other spellings: in simplified characters, and in each region's traditional ones."""
    if not has_unspaced(name):
        return []
    simplified = _converter("tw2s").convert(_converter("hk2s").convert(name))
    traditional = (_converter(each).convert(simplified) for each in ("s2t", "s2tw", "s2hk"))
    return sorted({simplified, *traditional} - {name})


@cache
def _converter(conversion: str) -> Any:
    # Imported late: few watch lists need it.
    import opencc

    return opencc.OpenCC(conversion)


class _Rules:
    """A table of `text.declensions`, from each written affix to those that it may replace."""

    def __init__(self, table: str) -> None:
        self._replaced: dict[str, set[str]] = {}
        for rule in filter(str.strip, re.split(r"[;\n]", table)):
            bases, written = map(_affixes, rule.split(":"))
            for affix in written:
                self._replaced.setdefault(affix, set()).update(bases)
        self._lengths = sorted(set(map(len, self._replaced)))

    def undo_suffix(self, word: str) -> Iterator[str]:
        for cut in (len(word) - length for length in self._lengths if length < len(word)):
            yield from (word[:cut] + base for base in self._replaced.get(word[cut:], ()))

    def undo_prefix(self, word: str) -> Iterator[str]:
        for cut in self._lengths:
            yield from (base + word[cut:] for base in self._replaced.get(word[:cut], ()))


def _affixes(listed: str) -> list[str]:
    """Each affix of a list, folded. Folding also turns "-" into no letters."""
    return [
        fold("".join(parts))
        for pattern in listed.split()
        for parts in product(*((one or two).split("|") for one, two in _CHOICES.findall(pattern)))
    ]
