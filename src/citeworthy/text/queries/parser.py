"""From the text of a query to its syntax tree, or to an error with the place and the cause."""

import re
from functools import cache, lru_cache
from itertools import product
from typing import Any, NoReturn, cast

import regex
from lark import Lark, Token, UnexpectedInput

from citeworthy.model.errors import QueryError
from citeworthy.text.folding import fold
from citeworthy.text.inflection import chinese_spellings
from citeworthy.text.languages import language_code
from citeworthy.text.queries.syntax import And, Filter, Near, Not, Or, Phrase, Query, TextField
from citeworthy.text.tokens import positional_tokens
from citeworthy.text.urls import site_and_path

LONGEST, DEEPEST, FARTHEST, MOST_NEAR_PAIRS = 10_000, 20, 1_000, 2_500
USUAL_DISTANCE = 10

_QUOTES = '"“”„‟«»＂「」'
_IN_WORD = rf"[^\s()（）|{_QUOTES}]"
_GRAMMAR = rf"""
?any: all (_OR all)*
?all: unary (_AND? unary)*
?unary: NOT unary -> exclude
      | near
?near: atom (NEAR atom)*
?atom: WORD | PHRASE
     | FIELD atom -> field
     | OPEN any _CLOSE -> group

_OR.2: /OR(?!{_IN_WORD})|\|\|?/
_AND.2: /(?:AND|and|&&?)(?!{_IN_WORD})/
NOT.2: /NOT(?!{_IN_WORD})|(?:[-−–—]{{1,2}}|!)(?=[^\s\-−–—!])/
NEAR.2: /NEAR(?!{_IN_WORD})|(?i:NEAR)\/{_IN_WORD}*/
FIELD.2: /[A-Za-z]+:(?!\/\/)/
OPEN: /[(（]/
_CLOSE: /[)）]/
PHRASE: /[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]/
WORD: /{_IN_WORD}+/
%ignore /\s+/
"""
_FIELDS = {"title": "title", "intitle": "title", "author": "author", "site": "site", "lang": "lang"}
_OPERATORS = ("_OR", "_AND", "NOT", "NEAR", "FIELD")
_MISPLACED_WILDCARD = regex.compile(r"(?<!\w)\*|\*\w")
_SINGLE_WILDCARD = re.compile(r"\w\?\w")
_UNREADABLE = regex.compile(r"[\0\p{Cs}]")
_HANGUL = regex.compile(r"\p{Hangul}")
_OTHER_PROXIMITY = re.compile(
    r"~\d*$|^(?i:W|PRE|ONEAR|ADJ|AROUND)/\d+$|^AROUND$|^NEAR\d+$", re.ASCII
)
_OTHER_OPERATORS = ("ANDNOT", "XOR", "NOR")
_OTHER_BRACKET = re.compile(r"^[\[{]")
_BOOST = re.compile(r"\^\d")


# A target's query is checked when it is read, and needed again when it is indexed.
@lru_cache(maxsize=200_000)
def parse_query(text: str) -> Query:
    """The syntax tree of a query. Raises QueryError."""
    if len(text) > LONGEST:
        cause = f"a query may have {LONGEST:,} characters at most, and this has {len(text):,}"
        raise QueryError(text, LONGEST, cause)
    if unreadable := _UNREADABLE.search(text):
        raise QueryError(text[: unreadable.start()], unreadable.start(), "this is not valid text")
    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        raise QueryError(text, *_syntax_error(text, error)) from None
    return _Builder(text).build(tree, "", 0)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="any", parser="lalr", lexer="basic")


def _syntax_error(text: str, error: UnexpectedInput) -> tuple[int, str]:
    """The place and cause of what the parser refused."""
    found: Token | None = getattr(error, "token", None)
    if found is None:
        return error.pos_in_stream or 0, "this quotation mark is never closed"
    place = len(text) if found.type == "$END" else _place(found)
    before = list(_parser().lex(text[:place]))
    if before and before[-1].type in _OPERATORS:
        return _place(before[-1]), f"{before[-1]} needs a word, phrase or bracket after it"
    if found.type in _OPERATORS:
        return place, f"{found} needs a word, phrase or bracket before it"
    if found.type == "_CLOSE":
        is_empty = before and before[-1].type == "OPEN"
        return place, "the brackets are empty" if is_empty else "this bracket was never opened"
    opened = []
    for token in before:
        if token.type == "OPEN":
            opened.append(token)
        elif token.type == "_CLOSE":
            opened.pop()
    return (_place(opened[-1]), "this bracket is never closed") if opened else (0, "it is empty")


def _place(token: Token) -> int:
    return token.start_pos or 0


class _Builder:
    """Turns the parser's tree into a query, and refuses what the grammar alone lets pass."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._near_pairs = 0

    def build(self, node: Any, field: str, depth: int) -> Query:
        if isinstance(node, Token):
            return self._term(node, field)
        rule, children = node.data, node.children
        if rule in ("any", "all"):
            clauses = tuple([self.build(child, field, depth) for child in children])
            return Or(clauses) if rule == "any" else And(clauses)
        if rule == "near":
            return self._near(children, field, depth)
        token, inner = children
        if rule == "field":
            return self.build(inner, self._field(token, field), depth)
        if depth == DEEPEST:
            self._refuse(token, f"brackets and NOT may be nested {DEEPEST} deep at most")
        clause = self.build(inner, field, depth + 1)
        return Not(clause) if rule == "exclude" else clause

    def _field(self, token: Token, outer: str) -> str:
        field = _FIELDS.get(token[:-1].lower())
        if field is None:
            known = "use title:, site:, author: or lang:, or put the words in quotes"
            self._refuse(token, f"there is no field {token[:40]} ({known})")
        if outer:
            self._refuse(token, f"{token} cannot stand inside {outer}:")
        return field

    def _near(self, children: list[Any], field: str, depth: int) -> Query:
        """Each side may have alternatives, and a chain holds if each of its links does."""
        sides = [self.build(child, field, depth) for child in children[::2]]
        links: list[Query] = []
        for token, left, right in zip(children[1::2], sides, sides[1:], strict=False):
            distance = self._distance(token)
            lefts, rights = self._alternatives(left, token), self._alternatives(right, token)
            self._near_pairs += len(lefts) * len(rights)
            if self._near_pairs > MOST_NEAR_PAIRS:
                self._refuse(token, f"NEAR may join {MOST_NEAR_PAIRS:,} pairs of words at most")
            links.append(_any_of([Near(*pair, distance) for pair in product(lefts, rights)]))
        return links[0] if len(links) == 1 else And(tuple(links))

    def _distance(self, token: Token) -> int:
        _, slash, number = token.partition("/")
        if not slash:
            return USUAL_DISTANCE
        if not (number.isdecimal() and len(number) < 10 and int(number) <= FARTHEST):
            self._refuse(token, f"NEAR/ needs a number of words up to {FARTHEST:,}, as in NEAR/5")
        return int(number)

    def _alternatives(self, side: Query, near: Token) -> list[Phrase]:
        if isinstance(side, Or):
            return [each for clause in side.clauses for each in self._alternatives(clause, near)]
        if not isinstance(side, Phrase):
            self._refuse(near, "NEAR joins words, phrases, or brackets that hold only OR")
        return [side]

    def _term(self, token: Token, field: str) -> Query:
        is_quoted = token.type == "PHRASE"
        written = token[1:-1] if is_quoted else str(token)
        if field == "site":
            return Filter("site", self._site(token, written))
        if field == "lang":
            if not (code := language_code(written)):
                self._refuse(token, "lang: needs a language's code, such as en or pt")
            return Filter("lang", code)
        if written in ("or", "not", "Or", "Not") and not is_quoted:
            advice = f'write {written.upper()} in capitals, or "{written}" in quotes for the word'
            self._refuse(token, advice)
        # Most terms are one plain word.
        if written.isascii() and written.isalnum() and written.islower():
            return Phrase((written,), cast(TextField, field))
        if not is_quoted:
            self._check_bare(token)
        if wildcard := _MISPLACED_WILDCARD.search(written):
            cause = "* can only end a word, as in recycl*"
            self._refuse(token, cause, is_quoted + wildcard.start())
        spellings = [_words(each) for each in (written, *chinese_spellings(written))]
        if not spellings[0]:
            self._refuse(token, f"{token[:40]} has no letter or digit to look for")
        return _any_of([Phrase(words, cast(TextField, field)) for words in spellings])

    def _check_bare(self, word: Token) -> None:
        """Other services' syntax would otherwise be taken for words, and match nothing."""
        if "://" in word:
            self._refuse(word, "write site: before an address")
        if _OTHER_PROXIMITY.search(word):
            self._refuse(word, "for words close to each other, write one NEAR/5 other")
        if word in _OTHER_OPERATORS:
            self._refuse(word, f"{word} is no operator: use AND, OR and NOT, or put it in quotes")
        if _OTHER_BRACKET.match(word):
            self._refuse(word, "only round brackets make a group")
        if boost := _BOOST.search(word):
            self._refuse(word, "words have no weights: the ranker orders matches", boost.start())
        if _SINGLE_WILDCARD.search(word):
            self._refuse(word, "? is no wildcard: list the spellings with OR, or end with *")
        if word[0] in "'‘‚" and word[-1].isalnum() and re.search(r"\w['’‘](?!\w)", self._text):
            self._refuse(word, 'a phrase needs double quotes, as in "solid state"')

    def _site(self, token: Token, written: str) -> str:
        bare = written.strip().lstrip("*.").rstrip("*")
        site = bare.lower() if bare.isalpha() else site_and_path(bare)
        if not site:
            self._refuse(token, "site: needs a site, such as example.org or example.org/news")
        return f"{site}/"

    def _refuse(self, token: Token, cause: str, offset: int = 0) -> NoReturn:
        raise QueryError(self._text, _place(token) + offset, cause)


def _any_of(clauses: list[Query]) -> Query:
    return clauses[0] if len(clauses) == 1 else Or(tuple(clauses))


def _words(written: str) -> tuple[str, ...]:
    words: list[str] = []
    for number, piece in enumerate(written.split("*")):
        if number and words and not words[-1].endswith("*"):
            words[-1] += "*"
        for token in positional_tokens(piece):
            # Korean writes its particles straight after a word.
            if word := fold(token):
                words.append(word + "*" * bool(_HANGUL.match(word[-1])))
    return tuple(words)
