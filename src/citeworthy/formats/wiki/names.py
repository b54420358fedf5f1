"""Which of the strings that a wiki has for an entity are names, and which of those are sure."""

from collections import Counter
from collections.abc import Collection, Iterable

import regex
from msgspec import Struct, field

from citeworthy.formats.wiki.titles import entity_name, normal_title, unqualified
from citeworthy.text.folding import UNSPACED, fold, is_acronym

MOST_ALIASES = 20
MOST_VARIANTS = 40
_LONGEST = 80
_MOST_WORDS = 8
_RAREST_ANCHOR = 0.01
_PAGES_FOR_LONE_WORD = 3
_STEM = 5

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_NEVER_IN_NAME = regex.compile(r"[\[\]{}<>|=#()]|://|\p{L}/\p{L}|['’]s$")
# Korean spaces its words, but not the parts of a name.
_UNSPACED = regex.compile(rf"(?:{UNSPACED}|\p{{Hangul}}){{3}}")
_ARTICLE = regex.compile(r"^(?:the|der|die|das|le|la|les|el|il) (?=\p{Lu})")
# Words that point at a thing without naming it. A capital does not save them.
_POINTERS = frozenset(
    fold(word)
    for word in _WORD.findall(
        """
        he she it they him her his hers its their them we our who whom himself herself itself
        here there this that these those click see read more main article page link list above
        below former latter same ibid details source website homepage official
        er sie ihn ihm ihr ihre sein seine hier dort dieser diese dieses siehe artikel
        il elle lui ici cet cette voir él ella aquí este esta véase ele ela lei qui hij zij
        он она его её здесь тут 彼 彼女 こちら ここ 他 她 这里 這裡 여기 هنا هو هي
        """
    )
)


class Sightings(Struct):
    """The strings seen for an entity, by where they were seen.

    `anchors` counts linking pages. `taken` holds the titles among them that are other articles'.
    The `foreign` ones are from Wikidata, in the editor's other languages.
    """

    title: str
    bold: list[str] = []
    redirects: list[str] = []
    labels: list[str] = []
    aliases: list[str] = []
    anchors: Counter[str] = field(default_factory=Counter)
    taken: set[str] = set()
    foreign_labels: list[str] = []
    foreign_aliases: list[str] = []


def choose_names(seen: Sightings) -> tuple[list[str], list[str]]:
    """The sure names other than the title, then the weak ones, each with the best first."""
    name = entity_name(seen.title)
    stated = _names([*seen.bold, *seen.labels])
    redirects = _names(map(unqualified, seen.redirects))
    aliases = _names(seen.aliases)
    anchors = _names(_naming_anchors(seen, [name, *stated, *redirects, *aliases]))
    sources = [set(map(fold, each)) for each in (stated, redirects, aliases, anchors)]
    support = Counter(key for source in sources for key in source)
    own_words = set(_words(" ".join([name, *stated])))
    # A redirect that needs a qualifier shares its name with something else.
    primary = {fold(title) for title in seen.redirects} - set(map(fold, seen.taken))

    def is_sure(text: str) -> bool:
        key, words = fold(text), _words(text)
        if len(key) < 3 or normal_title(text) in seen.taken:
            return False
        if len(words) == 1 or is_acronym(text):
            return key in sources[0] and (key in primary or _UNSPACED.match(text) is not None)
        if key in sources[0]:
            # One name is often set in bold piece by piece: '''William''' "'''Bill'''" ...
            is_whole = len(words) > 2 or text == stated[0] or words[-1:] == _words(name)[-1:]
            return is_whole or key in primary
        return key in primary and (support[key] > 1 or own_words.issuperset(words))

    candidates = _distinct([name, *stated, *anchors, *aliases, *redirects])[1:]
    ranked = sorted(candidates, key=lambda text: (text not in stated, -support[fold(text)]))
    # "History of Berlin" finds nothing that "Berlin" does not, and is no name for it.
    ranked = [text for text in ranked if text in stated or not _holds(text, name)]
    sure = [text for text in ranked if is_sure(text)][:MOST_ALIASES]
    # A label is to its language what the title is to this one.
    sure = _distinct([name, *sure, *_names(map(unqualified, seen.foreign_labels))])[1:]
    weak = [text for text in ranked if not any(_holds(text, each) for each in sure)]
    foreign = _names(map(unqualified, seen.foreign_aliases))[:MOST_VARIANTS]
    return sure, _distinct([name, *sure, *weak[:MOST_VARIANTS], *foreign])[len(sure) + 1 :]


def is_name(text: str) -> bool:
    """Whether a string could be a name at all."""
    words = _words(text)
    return (
        1 < len(fold(text)) <= _LONGEST
        and len(words) <= _MOST_WORDS
        and any(map(str.isalpha, text))
        # Wikidata has codes such as "us" and "in", which no capital tells from words.
        and not (text.islower() and len(text) <= 3)
        and not _NEVER_IN_NAME.search(text)
        and (is_acronym(text) or not _POINTERS.issuperset(words))
    )


def _naming_anchors(seen: Sightings, known: Collection[str]) -> Iterable[str]:
    """The anchors that name the entity, not those that describe it, like "his daughter"."""
    known_names = set(map(fold, known))
    known_words = {word for name in [seen.title, *seen.bold] for word in _words(name)}
    fewest = _RAREST_ANCHOR * seen.anchors.total()
    for written, pages in seen.anchors.most_common():
        anchor = _ARTICLE.sub("", written)
        words = _WORD.findall(anchor)
        if fold(anchor) in known_names:
            yield anchor
        elif pages < fewest or not words or not _POINTERS.isdisjoint(map(fold, words)):
            continue
        elif all(_resembles(fold(word), known_words) for word in words):
            yield anchor
        elif words[0][0].isupper() and words[-1][0].isupper():
            is_common = len(words) > 1 or pages >= _PAGES_FOR_LONE_WORD
            if is_common and normal_title(anchor) not in seen.taken:
                yield anchor


def _resembles(word: str, known: Iterable[str]) -> bool:
    """Whether a word is a known one, an inflection of it, or part of an unspaced name."""
    return any(
        word == other
        or (len(other) >= _STEM and word.startswith(other[: max(_STEM, len(other) - 3)]))
        or (word in other and _UNSPACED.match(other) is not None)
        for other in known
    )


def _holds(text: str, name: str) -> bool:
    return f" {' '.join(_words(name))} " in f" {' '.join(_words(text))} " and (
        fold(name) in fold(text)
    )


def _words(text: str) -> list[str]:
    return [fold(word) for word in _WORD.findall(text)]


def _names(texts: Iterable[str]) -> list[str]:
    return _distinct(_ARTICLE.sub("", text) for text in texts if is_name(text))


def _distinct(texts: Iterable[str]) -> list[str]:
    """The first of each set of spellings that the matcher treats alike."""
    first: dict[str, str] = {}
    for text in texts:
        first.setdefault(fold(text), text)
    return list(first.values())
