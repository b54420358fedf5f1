"""A text's language, and each language's stemmer and stop words."""

from functools import cache, lru_cache

import regex
import Stemmer

from citeworthy.model.records import Article, Document

ENGLISH = "en"

_SAMPLE = 300
# In a shorter text, the detector answers only if it is sure.
_SHORTEST_GUESSED = 30
_MOST_OF_A_TEXT = 60
# The detector refuses control characters, and would take an address for English.
_NOT_PROSE = regex.compile(r"https?://\S+|[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]+")
_CYRILLIC = regex.compile(r"\p{Cyrillic}")
_CODE = regex.compile(r"[a-z]{2,3}")
# Retired codes, the two written forms of Norwegian, and codes that name no language.
_SYNONYMS = {"iw": "he", "in": "id", "ji": "yi", "jw": "jv", "nb": "no", "nn": "no"}
_SYNONYMS |= dict.fromkeys(("un", "und", "mul", "zxx", "xx", "xxx"), "")
# Enough to hold "aids", "swift" and "maria", and not "fiat" or "oprah".
_COMMON_WORDS = 15_000
# The library's longer entries include ordinary nouns, such as the Russian for "money".
_LONGEST_STOP_WORD = 4
# Its English list has 1,300 entries, "bill", "fire" and "web" among them.
_ENGLISH_STOP_WORDS = frozenset(
    """
    a about after all also am an and any are as at be because been before being but by can could d
    did do does for from had has have he her here him his how i if in into is it its just ll m me
    more most my no not of on one only or other our out over re s said say says she should so
    some such t than that the their them then there these they this those to up us ve was we
    were what when where which while who will with would you your
    """.split()  # noqa: SIM905
)


@lru_cache(maxsize=1_000)
def language_code(tag: str) -> str:
    """A language tag without its region or script: "pt-BR" gives "pt". "" if it names none."""
    code = tag.strip().lower().replace("_", "-").partition("-")[0]
    return _SYNONYMS.get(code, code) if _CODE.fullmatch(code) else ""


def language_of(document: Document | Article) -> str:
    """The code of the language that a document gives, or else of the one detected in it."""
    given = language_code(document.lang) if isinstance(document, Document) else ""
    return given or detect_language(f"{document.title[:_SAMPLE]} {document.text[:_SAMPLE]}")


def checked_language(given: str, title: str, text: str) -> str:
    """The given language, unless that is only the English that site software sets by default."""
    if given != ENGLISH:
        return given
    # Imported late: `--help` needs no detector.
    import pycld2

    prose = _NOT_PROSE.sub(" ", f"{title[:_SAMPLE]} {text[: 3 * _SAMPLE]}")
    is_sure, size, ((_, code, percent, _), *_) = pycld2.detect(prose, isPlainText=True)
    is_other = is_sure and size >= 2 * _SHORTEST_GUESSED and percent > _MOST_OF_A_TEXT
    return (language_code(code) if is_other else "") or given


def detect_language(text: str) -> str:
    """The code of the likeliest language of a text's opening, or "" if there is too little."""
    return _detect(text[:_SAMPLE])


@lru_cache(maxsize=200)
def stop_words(language: str) -> frozenset[str]:
    """A language's short function words, in lower case. The English ones stand in for none."""
    if language == ENGLISH:
        return _ENGLISH_STOP_WORDS
    # Imported late: it reads every language's list.
    import stopwordsiso

    listed = stopwordsiso.stopwords(language)
    short = frozenset(word.casefold() for word in listed if len(word) <= _LONGEST_STOP_WORD)
    return short or _ENGLISH_STOP_WORDS


@lru_cache(maxsize=30_000)
def stem(word: str, language: str = ENGLISH) -> str:
    """A lower-case word's Snowball stem. The English stemmer stands in for a missing one."""
    # A stemmer must not be shared between threads, and is cheap to make.
    return str(Stemmer.Stemmer(_stemmer_of(language), 0).stemWord(word))


def is_common_word(word: str) -> bool:
    """Whether a word, in any case, is an everyday English word or first name."""
    return word.lower() in _common_words()


@cache
def _common_words() -> frozenset[str]:
    # Imported late: its dictionary takes a fifth of a second to read.
    from spellchecker import SpellChecker

    counts = SpellChecker(language=ENGLISH).word_frequency.dictionary
    return frozenset(sorted(counts, key=counts.__getitem__)[-_COMMON_WORDS:])


@lru_cache(maxsize=200)
def _stemmer_of(language: str) -> str:
    try:
        Stemmer.Stemmer(language)
    except KeyError:
        return ENGLISH
    return language


# Matching and analysis both ask about each document of a batch.
@lru_cache(maxsize=5_000)
def _detect(sample: str) -> str:
    # Imported late: `--help` needs no detector.
    import pycld2

    prose = _NOT_PROSE.sub(" ", sample)
    is_long = len(prose) >= _SHORTEST_GUESSED
    _, _, ((_, code, _, _), *_) = pycld2.detect(prose, isPlainText=True, bestEffort=is_long)
    # It leaves a tenth of Russian sentences undecided.
    return language_code(code) or ("ru" if _CYRILLIC.search(prose) else "")
