from random import Random

import pytest

from citeworthy import Target, scan
from citeworthy.index.queries import index, vocabulary
from citeworthy.index.queries.index import QueryIndex
from citeworthy.text.queries.parser import parse_query
from citeworthy.text.queries.syntax import matches_empty
from tests.support.literal_queries import holds
from tests.support.streams import doc

WORDS = """
    a ab abc Ore ORE orée cell cells recycle recycling electrochemical electrochemistry
    electrochemicals electrochemicalsalt 7 Łódź lodz батарея батареи
    电 电池 電池 回收 배터리 배터리를
""".split()  # noqa: SIM905
GAPS = [" ", " ", " ", ", ", "-", ".\n\n", "’", "\0", " _ ", ""]
SITES = ["example.org", "news.example.org", "example.org/a", "example.org/a/b", "ample.org"]


def some_text(random, most):
    return "".join(
        random.choice(WORDS) + random.choice(GAPS) for _ in range(random.randint(0, most))
    )


def some_term(random):
    words = [random.choice(WORDS) for _ in range(random.choice([1, 1, 1, 2, 3]))]
    words = [f"{w[: random.randint(1, len(w))]}*" if random.random() < 0.3 else w for w in words]
    return f'"{" ".join(words)}"'


def some_query(random, depth=3, has_field=False):
    shape = random.randrange(9 if depth else 4)
    if shape == 2:
        return f"{some_term(random)} NEAR/{random.randrange(4)} {some_term(random)}"
    if shape == 3 and not has_field:
        return random.choice([f"site:{random.choice([*SITES, 'org'])}", "lang:en", "lang:ru"])
    if shape == 4 and not has_field:
        return f"{random.choice(['title', 'author'])}:({some_query(random, depth - 1, True)})"
    if shape == 5:
        return f"NOT ({some_query(random, depth - 1, has_field)})"
    if shape > 5:
        clauses = (some_query(random, depth - 1, has_field) for _ in range(random.randint(2, 3)))
        return f"({random.choice([' AND ', ' OR ']).join(clauses)})"
    return some_term(random)


@pytest.mark.parametrize("seed", range(4))
def test_the_index_agrees_with_a_literal_reading(seed, monkeypatch):
    random = Random(seed)
    monkeypatch.setattr(index, "_DOCUMENTS_AT_ONCE", [1, 7, 65, 500][seed])
    monkeypatch.setattr(vocabulary, "_CACHE_BITS", [18, 2][seed % 2])
    queries = [parse_query(some_query(random)) for _ in range(80)]
    documents = [
        doc(
            number,
            some_text(random, 14),
            title=some_text(random, 3),
            author=some_text(random, 2),
            url=random.choice(["", *(f"https://www.{site}" for site in SITES)]),
            lang=random.choice(["en-GB", "ru", "zh"]),
        )
        for number in range(70)
    ]
    expected = [
        (place, number)
        for place, document in enumerate(documents)
        for number, query in enumerate(queries)
        if holds(query, document) != matches_empty(query)
    ]
    assert len(expected) > 300
    assert sorted(zip(*QueryIndex(queries).find(documents), strict=True)) == expected


def test_a_batch_evaluates_only_the_queries_filed_under_its_words(monkeypatch):
    standing = QueryIndex(parse_query(f"lang:en the subject{n} -other") for n in range(500))
    woken, evaluate = [], standing.woken
    monkeypatch.setattr(standing, "woken", lambda p: woken.append(evaluate(p)) or woken[-1])
    standing.find([doc(0, "On the subject7, and the other", lang="en"), doc(1, "the", lang="en")])
    assert [each.tolist() for each in woken] == [[7]]


@pytest.mark.parametrize(
    ("query", "matching", "other"),
    [
        ("battery AND recycl*", "Recycling a BATTERY", "Recycled batteries"),
        ("“solid state”", "solid-state cells", "state solid"),
        ("tesla", "Tesla's plant", "Teslas"),
        ("a NEAR/1 b", "b x a", "a x x b"),
        ("a NEAR/1 a", "a a", "a"),
        ("lodz cafe", "Café w Łodź", "Łódź"),
        ("电池 -锂", "回收電池", "锂电池"),
        ("배터리", "배터리를 재활용", "배추"),
        ("covid-19", "COVID 19", "19 covid"),
    ],
)
def test_what_a_query_matches(query, matching, other):
    found = scan([Target("t", "topic", "x", query=query)], [doc(0, matching), doc(1, other)])
    assert list(found) == [("t", "0")]


def test_in_a_scan_a_query_replaces_a_topics_name_and_narrows_an_entitys():
    targets = [
        Target("all", "entity", "Apple"),
        Target("firm", "entity", "Apple", query="-pie"),
        Target("phones", "entity", "Apple", query="phone*"),
        Target("topic", "topic", "Apple", query="pie"),
    ]
    texts = ["Apple pie", "Apple phones", "Phones", "Pie"]
    assert list(scan(targets, [doc(n, text) for n, text in enumerate(texts)])) == [
        *(("all", "0"), ("topic", "0")),
        *(("all", "1"), ("firm", "1"), ("phones", "1")),
        ("topic", "3"),
    ]
