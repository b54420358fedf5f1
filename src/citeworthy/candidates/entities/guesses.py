"""What writers make of a name: "Lovelace", "Oprah", "Harvard", "IAEA", "covenant", "Canadians"."""

from collections.abc import Iterator
from typing import TypeAlias

import regex

from citeworthy.candidates.entities.demonyms import DEMONYMS
from citeworthy.model.names import Case, Guess
from citeworthy.text.folding import fold, is_acronym
from citeworthy.text.languages import is_common_word

Guessed: TypeAlias = tuple[str, Case, Guess]

_WORD = regex.compile(r"[^\s-]+")
_PROPER_WORD = regex.compile(r"\p{L}[\p{L}\p{M}'’-]{2,}")
# The comma in "Earth, Wind & Fire" brings no qualifier.
_QUALIFIER = regex.compile(
    r"(?i)\s*(?:,(?!.*\s(?:&|and)\s)|[(:]).*|\s(?:jr|sr|ii|iii|iv)\.?\s*$", regex.DOTALL
)
# "The Office (US)" tells where it is from.
_OWN_ACRONYM = regex.compile(r"\((?!(?:USA?|UK|EU)\))(\p{Lu}[\p{Lu}\d]{1,7})s?\)")
_CODE_PREFIX = regex.compile(r"\p{Lu}+_(\p{Lu}{8,})")
_VOWEL = regex.compile(r"[aeiouy]")
_LINKING = frozenset(("and", "by", "de", "for", "in", "of", "on", "the", "to", "with"))
_QUARTERS = frozenset(("east", "north", "south", "west"))
_ALSO_SURNAMES = _QUARTERS | {"day", "hall", "law", "price"}
# Words that say what kind of body it is, and that writers leave off.
_KINDS = frozenset(
    """
    ab ag co corp corporation gmbh inc llc llp ltd nv plc sa spa limited company group holding
    holdings industries motor motors technologies airlines airways bank university college
    province county city
    """.split()  # noqa: SIM905
)
# A name that holds one of these is no person's, and they are too common to follow alone.
_COMMON = _KINDS | frozenset(
    """
    academy accord act administration affairs african age agency agreement air airport alliance
    america analysts area army assembly assets associated association authority bay board budget
    bureau business canal capital center central centre chairman change chief club coast commission
    committee community conference congress control council court crisis cup day department
    development director division east electric energy european exchange exports farm federal
    federation festival field finance first food force foundation fund games gas general gold
    government governor hall health hospital house income institute insurance international island
    islands law league life line lines management market markets media minister ministry museum
    national nations network new news north office oil open order organisation organization
    parliament partners party peace plan plant policy port power president press price prices prime
    products program programme project railway report republic research reserve reserves resources
    review river road royal school secretary securities security senate series service services show
    society south square state states station steel stock stores street system systems team
    technology times trade treasury trust union united valley war water week west works world year
    """.split()  # noqa: SIM905
)
# These end a title or open a firm's name, but alone they would be found in most documents.
_EVERYDAY = frozenset(
    """
    about again all american bad best big bill british deutsche down good her here him his
    intelligence matter next now off one out over that them there they this three two wars what
    when who why yes you
    """.split()  # noqa: SIM905
)
# "Hong Kong" and "Le Monde" are nobody's names.
_NO_FORENAMES = frozenset(
    "costa das die hong le les los puerto real san santa saudi sri".split()  # noqa: SIM905
)
_SHORTEST_SINGULAR = 5


def guesses(name: str) -> Iterator[Guessed]:
    """The weak names that follow from one given name."""
    for text, case, guess in _derived(name):
        if text.isupper() or fold(text) not in _EVERYDAY:
            yield text, case, guess


def _derived(name: str) -> Iterator[Guessed]:
    for acronym in _OWN_ACRONYM.findall(name):
        yield acronym, "upper", "form"
        yield f"{acronym}s", "initial", "form"
    if code := _CODE_PREFIX.fullmatch(name):
        yield code[1], "any", "core"
    bare = _QUALIFIER.sub("", name)
    if is_acronym(bare):
        yield from _acronym_forms(bare)
        return
    words = bare.split()
    if bare != name and len(fold(bare)) > 2:
        yield bare, "any" if len(words) > 1 else "initial", "form"
    if words:
        yield from _shorter(words, shouted=name.isupper())
        yield from _initials(bare)
        # What stands before a comma or colon is a name, and no noun: "Mission: Impossible".
        if not name.removeprefix(bare).startswith((",", ":")):
            yield from _inflections(words)


def _acronym_forms(acronym: str) -> Iterator[Guessed]:
    yield acronym, "upper", "form"
    letters = fold(acronym)
    if len(letters) > 2:
        # "hsbc" is no word, but "who" and "aids" are.
        yield acronym, "tag" if _VOWEL.search(letters) else "any", "form"
    if len(letters) > 3 or (len(letters) == 3 and not is_common_word(letters)):
        yield acronym, "initial", "form"


def _shorter(words: list[str], *, shouted: bool) -> Iterator[Guessed]:
    folded = [fold(word) for word in words]
    if (_COMMON | _LINKING).isdisjoint(folded):
        last = words[-1]
        looks_proper = shouted or not (last.islower() or last.isupper())
        may_be_person = 2 <= len(words) <= 5 and folded[0] not in _NO_FORENAMES
        if may_be_person and looks_proper and _PROPER_WORD.fullmatch(last):
            yield last, "initial", "surname"
            yield last, "tag", "surname"
            yield from _forename(words[0])
        return
    if len(words) == 2 and folded[1] in _ALSO_SURNAMES:
        yield from _forename(words[0])
    if _KINDS.isdisjoint(folded):
        return
    core = [place for place, word in enumerate(folded) if word not in _KINDS | _LINKING]
    # Of "Bank of England" the rest is a place that the bank does not stand for.
    if not core or all(folded[place] in _COMMON for place in core) or "bank" in folded[: core[0]]:
        return
    # In "Sex and the City" the last word tells no kind.
    if "the" in folded[core[-1] :]:
        return
    text = " ".join(words[core[0] : core[-1] + 1])
    if is_acronym(text):
        yield from ((form, case, "core") for form, case, _ in _acronym_forms(text))
    elif len(fold(text)) > 2:
        yield text, "any", "core"


def _forename(word: str) -> Iterator[Guessed]:
    is_proper = word[0].isupper() and not word.isupper() and _PROPER_WORD.fullmatch(word)
    # Few are known by a first name that many bear, such as John.
    if is_proper and not is_common_word(word):
        yield word, "initial", "forename"


def _initials(name: str) -> Iterator[Guessed]:
    words = _WORD.findall(name)
    if not words or not all(word.isalpha() and not word.isupper() for word in words):
        return
    main = [word for word in words if fold(word) not in _LINKING]
    # "European Union" is a body, and "Kanye West" is not.
    is_body = main == words and fold(words[0]) in _COMMON and _KINDS.isdisjoint(map(fold, main))
    for some in (main, words if "-" in name else []):
        # Two letters are too often something else, and few people go by their initials.
        if (2 if is_body and all(word.istitle() for word in some) else 3) <= len(some) <= 5:
            yield "".join(word[0] for word in some).upper(), "upper", "initials"


def _inflections(words: list[str]) -> Iterator[Guessed]:
    name, last = " ".join(words), words[-1]
    if not (last.isascii() and last.isalpha() and last[1:].islower() and len(last) > 3):
        return
    quarter = f"{words[0]} " if len(words) > 1 and fold(words[0]) in _QUARTERS else ""
    place = name.removeprefix(quarter)
    if place in DEMONYMS or (place == last and last.istitle() and last.endswith("ia")):
        people = quarter + DEMONYMS.get(place, f"{place}n")
        yield people, "initial", "people"
        if not people.endswith(("ese", "sh", "ch", "ss", "ic")):
            yield f"{people}s", "initial", "people"
    elif len(words) == 1 or last.islower():
        if not last.endswith("s"):
            yield f"{name}s", "any", "form"
        # A short word that ends so is mostly no plural: "Mars", "James".
        elif len(name) > _SHORTEST_SINGULAR and not last.endswith(("ss", "us", "is")):
            yield name[:-1], "any", "form"
