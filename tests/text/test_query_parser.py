from random import Random

import pytest

from citeworthy.model.errors import QueryError
from citeworthy.text.queries.parser import DEEPEST, LONGEST, parse_query
from citeworthy.text.queries.targets import looks_like_query


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("a b OR c", "(a AND b) OR c"),
        ("a and b && +c", "a AND b AND c"),
        ("a|b", "a OR b"),
        ("a -b -(c d)", "a AND (NOT b) AND (NOT (c AND d))"),
        ("a !b --c —d e!", "a NOT b NOT c NOT d e"),
        ("a NOT b NEAR/2 c", "a AND NOT (b NEAR/2 c)"),
        ("a NEAR b near/3 c", "(a NEAR/10 b) AND (b NEAR/3 c)"),
        ("(a OR b) NEAR/1 c", "(a NEAR/1 c) OR (b NEAR/1 c)"),
        ("“a b” „c d“ «e f» g-h", '"a b" "c d" "e f" "g h"'),
        ("Title: (a OR b)\n", "title:a OR intitle:b"),
        ("title:a NEAR/2 title:b", "title:(a NEAR/2 b)"),
        ("site:https://www.Example.org/News/", "site:example.org/news"),
        ("site:*.gov lang:pt-BR", "site:gov lang:pt"),
        ("ORE ANDES NOTE NEARBY 12:30", 'ore andes note nearby "12 30"'),
    ],
)
def test_spellings_of_one_query(written, meant):
    assert parse_query(written) == parse_query(meant)


@pytest.mark.parametrize(
    ("query", "place", "cause"),
    [
        (" ", 0, "it is empty"),
        ("a AND", 2, "AND needs a word, phrase or bracket after it"),
        ("a AND OR b", 2, "AND needs a word"),
        ("OR a", 0, "before it"),
        ("a (b (c) d", 2, "never closed"),
        ("a b) c", 3, "never opened"),
        ("a ()", 3, "empty"),
        ('a "b c', 2, "quotation mark is never closed"),
        ('a ""', 2, "no letter or digit"),
        ("a title:", 2, "title: needs a word"),
        ("a tilte:b", 2, "no field tilte:"),
        ("title:site:a.org", 6, "cannot stand inside"),
        ("a NEAR/x b", 2, "needs a number"),
        ("a NEAR/2 (b c)", 2, "only OR"),
        ("a *cycle", 2, "only end a word"),
        ('"a b*c"', 4, "only end a word"),
        ("wom?n", 0, "no wildcard"),
        ('"a b"~3', 5, "NEAR/5"),
        ("a w/3 b", 2, "NEAR/5"),
        ("a NEAR3 b", 2, "NEAR/5"),
        ("a ANDNOT b", 2, "no operator"),
        ("[a OR b] c", 0, "round brackets"),
        ("ab^2 c", 2, "no weights"),
        ("'a b'", 0, "double quotes"),
        ("a or b", 2, "in capitals"),
        ("https://example.org", 0, "site:"),
        ("lang:english", 5, "code"),
        ("site:a,b", 5, "needs a site"),
        ("(" * 4_000 + "a" + ")" * 4_000, DEEPEST, "nested"),
        ("NOT " * 2_000 + "a", 4 * DEEPEST, "nested"),
        ("a " * LONGEST, LONGEST, "10,000 characters"),
        (" NEAR ".join(["(" + "|".join("a" * 60) + ")"] * 2), 122, "pairs"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_query_gets_the_place_and_the_cause(query, place, cause):
    with pytest.raises(QueryError, match=f"at character {place + 1:,}") as raised:
        parse_query(query)
    assert cause in raised.value.cause


def test_any_text_is_parsed_or_refused_with_a_place_in_it():
    random = Random(0)
    pieces = [*'()"“-*|:/ 电é\0\ud800', " ", " a ", " AND ", " OR ", "NOT ", " NEAR/", "3", "site:"]
    for _ in range(2_000):
        text = "".join(random.choices(pieces, k=random.randrange(8)))
        try:
            parse_query(text)
        except QueryError as error:
            assert 0 <= error.place <= len(text)


def test_a_query_is_told_from_a_name():
    queries = ["battery AND recycl*", "IBM OR HP", "recycl*", "apple -fruit", "电池 AND 回收"]
    queries += ["site:example.org", "a NEAR/3 b", '"solid state" "battery"']
    queries += ['"solid state" battery', "lithium | cobalt", "+battery +recycling"]
    names = ["JOHNSON AND JOHNSON", "E*TRADE", "M*A*S*H", "Sagittarius A*", "Portland, OR"]
    names += ["Rolls-Royce", "Mercury (planet)", 'Dwayne "The Rock" Johnson', "Dune: Part Two"]
    assert list(filter(looks_like_query, queries + names)) == queries
