import random
import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeworthy import Target, scan
from citeworthy.candidates.entities.names import given_names
from citeworthy.index.names import bloom_filter, exact, verification
from citeworthy.index.names.matcher import Matcher
from citeworthy.index.names.spelling import spells
from citeworthy.model.names import Name
from citeworthy.text import boundaries
from citeworthy.text.folding import fold
from tests.support.streams import doc


def names_of(*texts):
    return [name for text in texts for name in given_names(Target(text, "entity", text))]


def matched(name, text):
    return [text[start:end] for start, end, _ in Matcher(names_of(name)).find([text])[0]]


@pytest.mark.parametrize(
    ("name", "text", "written"),
    [
        ("Ada Lovelace", "🙂 ß… said ADA  LOVELACE.", "ADA  LOVELACE"),
        ("ADA LOVELACE", "Ada\nLovelace's notes", "Ada\nLovelace"),
        ("Lovebug Starski", "by love bug starski!", "love bug starski"),
        ("Jean-Luc Picard", "Jean Luc\u00a0Picard", "Jean Luc\u00a0Picard"),
        ("Wal Mart", "at Walmart", "Walmart"),
        ("GPT-4", "gpt4 or GPT 4", None),
        ("AT&T", "AT&T's towers", "AT&T"),
        ("C++", "in C++, mostly", "C++"),
        (".NET", "for .NET only", "NET"),
        ("U.N.", "the U.N. said", "U.N"),
        ("U.N.", "the UN said", "UN"),
        ("UN", "the U. N. said", "U. N"),
        ("UNESCO", "Unesco said", "Unesco"),
        ("Apple Inc.", "at Apple, Inc. today", "Apple, Inc"),
        ("Sam Tolland, Jr.", "Sam Tolland Jr said", "Sam Tolland Jr"),
        ("Warner Bros Discovery", "Warner Bros. Discovery", "Warner Bros. Discovery"),
        ("JayZ", "by Jay Z", "Jay Z"),
        ("习近平", "习 近平", "习 近平"),
        ("St Louis", "in St. Louis", "St. Louis"),
        ("J.K. Rowling", "J. K. Rowling", "J. K. Rowling"),
        ("O'Brien", "O’Brien", "O’Brien"),
        ("O’Brien", "O'Brien", "O'Brien"),
        ("Müller", "Herr Muller", "Muller"),
        ("Muller", "Herr Mu\u0308ller", "Mu\u0308ller"),
        ("Beyonce", "Beyonce\u0301 sang", "Beyonce\u0301"),
        ("Strauß", "STRAUSS", "STRAUSS"),
        ("Lodz", "w Łódź", "Łódź"),
        ("Istanbul", "İSTANBUL'da", "İSTANBUL"),
        ("Apple", "Apple™ ❤️Apple", None),
        ("OTAN", "l'OTAN", "OTAN"),
        ("IBM", "ＩＢＭは", "ＩＢＭ"),
        ("习近平", "国家主席习近平今天", "习近平"),
        ("トヨタ", "新型トヨタカローラ", "トヨタ"),
        ("Sony", "日本のSonyが", "Sony"),
        ("삼성", "삼성이 발표", "삼성"),
        ("Ada Lovelace", "#AdaLovelaceDay", "AdaLovelace"),
        ("Ada Lovelace", "@the_ada_lovelace", "ada_lovelace"),
    ],
)
def test_a_name_is_found_where_it_stands(name, text, written):
    found = matched(name, text)
    assert found == [written] if written else len(found) == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("mac", "a machine"),
        ("mac", "a mac\u00adhine"),
        ("US", "give us time"),
        ("WHO", "Who knows"),
        ("AI", "j'ai dit, J’AI DIT"),
        ("AI", "Plan A. I think"),
        ("US", "the U.S.S.R."),
        ("Meta", "we met a man"),
        ("Iran", "so I ran"),
        ("Intel", "In Tel Aviv"),
        ("ASUS", "STOCKS FALL AS US JOBS GO"),
        ("3M", "worth $3M"),
        ("Ada Quill", "Ada, Quill and Bo"),
        ("Don", "don't"),
        ("Brien", "O'Brien"),
        ("AT", "AT&T"),
        ("C", "C++ and C#"),
        ("C++", "C and C+"),
        (".NET", "the NET result"),
        ("New York", "It is new. York is old"),
        ("New York", "New\n\nYork"),
        ("Love", "AdaLoveDay"),
        ("art", "#party"),
        ("Straus", "Strauß"),
        ("カス", "ガス カズ"),
        ("राम", "रामायण"),
    ],
)
def test_a_lookalike_is_no_match(name, text):
    assert matched(name, text) == []


def test_no_match_runs_from_one_text_to_the_next():
    assert Matcher(names_of("Ada Quill")).find(["Ada", "Quill", ""]) == [[], [], []]


def test_names_with_the_same_letters_are_told_apart():
    texts = ["Mary Arlen", "MYRA LEARN", "Mary Learn", "Marly Arne"]
    found = Matcher(names_of("Mary Arlen", "Myra Learn")).find(texts)
    assert [[name.text for *_, name in each] for each in found] == [
        ["Mary Arlen"],
        ["Myra Learn"],
        [],
        [],
    ]


def test_targets_that_share_a_name_are_all_found():
    targets = [Target(name, "entity", "Ada Quill") for name in "ab"]
    assert list(scan(targets, [doc(1, "by Ada Quill")])) == [("a", "1"), ("b", "1")]


def test_a_name_is_found_without_its_padding():
    padded = Target("a", "entity", " Ada Quill \0\0")
    assert list(scan([padded], [doc(1, "by Ada Quill")])) == [("a", "1")]


def test_plain_letters_fold_as_they_do_among_others():
    plain = "".join(map(chr, range(128)))
    assert fold(plain) + "e" == fold(plain + "é")


def test_texts_of_any_size_keep_their_own_positions():
    texts = ["é" * 300_000 + " Ada"] * 3 + ["Ada"]
    starts = [found[0][0] for found in Matcher(names_of("Ada")).find(texts)]
    assert starts == [300_001] * 3 + [0]


def test_scan_reads_titles_and_aliases_and_guesses_nothing():
    targets = [Target("a", "entity", "Ada Quill", aliases=("AQX",)), Target("b", "story", "Ada")]
    documents = [doc(1, "Quill spoke"), doc(2, "AQX AQX"), doc(3, "", title="Ada Quill")]
    assert list(scan(targets, documents)) == [("a", "2"), ("a", "3"), ("b", "3")]
    assert list(scan([], documents)) == []


def naive_matches(names, text):
    """Try every name on every stretch of the text."""

    def is_mark(character):
        return unicodedata.category(character).startswith("M")

    def is_boundary(position):
        sides = text[max(0, position - 1) : position + 1]
        inside = len(sides) == 2 and all(c.isalnum() or is_mark(c) for c in sides)
        return not inside or "京" in sides

    def closes(start, end):
        """It ends on a letter, with all of that letter's accents."""
        return fold(text[start:end].rstrip("\u0301")[-1]) and text[end : end + 1] != "\u0301"

    return {
        (start, end, name)
        for start in range(len(text))
        for end in range(start + 1, len(text) + 1)
        for name in names
        if fold(text[start]) and closes(start, end) and is_boundary(start) and is_boundary(end)
        if fold(text[start:end]) == fold(name.text) and spells(name, text, start, end)
    }


PIECES = st.sampled_from([*"aAbBsß京é-.,' +\n", "  ", "e\u0301", "ab", "ss", "🙂"])


@settings(max_examples=400)
@given(st.data(), st.lists(st.lists(PIECES, min_size=1, max_size=4).map("".join), max_size=5))
def test_the_matcher_agrees_with_a_naive_one(data, spellings):
    names = set(names_of(*filter(fold, spellings)))
    parts = PIECES | st.sampled_from([" ", *spellings, *map(str.upper, spellings)])
    texts = data.draw(st.lists(st.lists(parts, max_size=10).map("".join), max_size=3))
    for text, found in zip(texts, Matcher(names).find(texts), strict=True):
        assert set(found) == naive_matches(names, text)


@given(
    st.lists(st.sampled_from(["ada", "Ada", "QUILL", "quill", "x", " ", "-", ", "])).map("".join)
)
def test_the_matcher_agrees_with_a_regular_expression(text):
    literal = re.compile(r"\b" + "[ -]*".join("adaquill") + r"\b", re.IGNORECASE)
    assert matched("Ada Quill", text) == literal.findall(text)


def random_cases(count):
    """Names of every case and many lengths, and texts that hold them in several spellings."""
    chance = random.Random(0)
    odd = ["ß", "京", "한", "ﷺ", "…", "e\u0301", "\u00ad", "’s", "“"]
    for number in range(count):
        pieces = [*"aAbB1 .,-#@&$\n\0", "ab", "'s", "'t", *chance.sample(odd, number % 4)]
        texts = ["".join(chance.choices(pieces, k=k)) for k in (1, 2, 2, 3, 5, 8, 12, 40)]
        cases = chance.choices(["any", "any", "upper", "initial", "tag"], k=len(texts) + 1)
        names = [Name("t", *each) for each in zip([*texts, texts[2]], cases, strict=True)]
        parts = [*pieces, *texts, *map(str.upper, texts), *map(fold, texts), *" " * 15]
        yield names, ["".join(chance.choices(parts, k=10)) for _ in range(8)]


def test_names_settled_in_bulk_are_those_that_are_spelt_in_place(monkeypatch):
    found = [Matcher(names).find(texts) for names, texts in random_cases(100)]
    assert sum(len(each) for case in found for each in case) > 1_000
    monkeypatch.setattr(verification, "_stand_free", lambda _, spans: spans.starts < 0)
    assert [Matcher(names).find(texts) for names, texts in random_cases(100)] == found


def test_hashes_that_collide_change_nothing(monkeypatch):
    found = [Matcher(names).find(texts) for names, texts in random_cases(30)]
    for module in (bloom_filter, exact):
        monkeypatch.setattr(module, "top_bits", lambda products, _: np.zeros(products.shape, int))
    assert [Matcher(names).find(texts) for names, texts in random_cases(30)] == found


def test_tags_and_ligatures_are_read_alike_however_rare_they_are(monkeypatch):
    def found(rarity):
        monkeypatch.setattr(boundaries, "_RARE_SIGNS", rarity)
        monkeypatch.setattr(boundaries, "_RARE_SEVERAL", rarity)
        return [Matcher(names).find(texts) for names, texts in random_cases(100)]

    assert found(0) == found(10**6)


def test_a_hump_counts_up_to_the_end_of_the_longest_tag():
    tag = "#" + "x" * 137 + "AdaDay"
    assert matched("Ada", "word " * 1_000 + tag) == matched("Ada", tag) == ["Ada"]
    assert matched("Ada", tag.replace("#", "#x")) == []


def test_a_name_that_fills_a_text_is_listed_only_so_often():
    texts = ["x " * 3_000 + "Ada", "x"]
    first, second = Matcher(names_of("x", "Ada")).find(texts)
    assert [start for start, _, _ in first] == [*range(0, 4_000, 2), 6_000]
    assert len(second) == 1
