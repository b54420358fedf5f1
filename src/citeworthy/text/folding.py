"""Folding: the form in which two spellings of one name are equal."""

import unicodedata

import regex

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
"""A `regex` class of the scripts that leave no spaces between words."""

# No such script comes before Thai in Unicode, and that test is much the quicker.
_UNSPACED = regex.compile(rf"[^\x00-\u0dff](?<={UNSPACED})")
# What may or may not stand inside a name: spaces, hyphens, stops, commas and invisible joiners.
_SEPARATOR = regex.compile(r"[\s\p{Cf}.,_\-‐‑‒–−・·．－]")
# Marks that writers leave out at will. Those of Thai, Devanagari or kana spell another word.
_OPTIONAL_MARK = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u0655\u0640\ufe00-\ufe0f]")
# Longer words in capitals, like UNESCO or a name typed with caps lock on, are no common words.
_ACRONYM = regex.compile(r"(?:\p{Lu}[.\-]?){1,5}|(?:\p{Lu}\. ){1,4}\p{Lu}\.")
# Letters and apostrophes that Unicode does not decompose into a plain one.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    | dict.fromkeys("’‘ʼʻ`´′׳", "'")
)
# What depends on the keyboard: gershayim, the Persian yeh and kaf, teh marbuta's dots, the nukta.
_VARIANTS = str.maketrans("״یکة", '"يكه', "\u093c")


def fold_character(character: str) -> str:
    """What stands for one character in folded text: nothing, or one character or more."""
    return _plain_character(character).translate(_VARIANTS)


def _plain_character(character: str) -> str:
    if _SEPARATOR.match(character):
        return ""
    plain = unicodedata.normalize("NFKD", character.translate(_PLAIN)).casefold()
    return _OPTIONAL_MARK.sub("", plain).translate(_PLAIN)


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        folded = self[code] = fold_character(chr(code))
        return folded


_FOLDS = _Folds()
_ASCII_SEPARATORS = bytes(code for code in range(128) if not _FOLDS[code])
_ASCII_FOLDS = bytes(ord(_FOLDS[code] or " ") for code in range(128)).ljust(256)
_SLUG_WORD = regex.compile(r"[\w+#]+")


def fold(text: str) -> str:
    """The text without case, accents or separators."""
    if text.isascii():
        # The same, several times faster.
        return text.encode().translate(_ASCII_FOLDS, _ASCII_SEPARATORS).decode()
    return text.translate(_FOLDS)


def has_unspaced(text: str) -> bool:
    """Whether some of a text is in a script that leaves no spaces between words."""
    return not text.isascii() and _UNSPACED.search(text) is not None


def slug(name: str) -> str:
    """An id that is easy to type: "Ada Lovelace" gives "ada-lovelace"."""
    # An id keeps the letters of its own keyboard.
    words = (
        fold(word) if word.isascii() else "".join(map(_plain_character, word))
        for word in _SLUG_WORD.findall(name)
    )
    return "-".join(filter(None, words)) or name.strip()


def is_acronym(name: str) -> bool:
    """Whether only its capitals tell this name from a word, as with US or WHO."""
    return _ACRONYM.fullmatch(name.lstrip(".")) is not None
