"""Terms: words without their endings, so that "channels" and "channel" count as one."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import Stemmer

from citeworthy.text.words import words

STOP_WORDS = frozenset(
    words(
        """
        a about after all also am an and any are as at be because been before being but by can
        could d did do does for from had has have he her here him his how i if in into is it its
        just ll m me more most my no not of on one only or other our out over re s said she should
        so some such t than that the their them then there these they this those to up us ve was
        we were what when where which while who will with would you your
        """
    )
)


@lru_cache(maxsize=30_000)
def stem(word: str) -> str:
    """A word's English stem. Words in other scripts stay as they are."""
    # A stemmer must not be shared between threads, and is cheap to make.
    return str(Stemmer.Stemmer("english", 0).stemWord(word))


def stems(some: Iterable[str]) -> list[str]:
    """The stems of lower-case words, in order and without stop words."""
    return [stem(word) for word in some if word not in STOP_WORDS]


def terms(text: str) -> list[str]:
    """A text's stems, in order and without stop words."""
    return stems(words(text))


def ngrams(some: Sequence[str], longest: int) -> list[str]:
    """Every run of one to `longest` terms, joined by spaces."""
    runs = (zip(*(some[k:] for k in range(n)), strict=False) for n in range(1, longest + 1))
    return [" ".join(run) for of_length in runs for run in of_length]
