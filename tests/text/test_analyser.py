import random
from collections import Counter
from math import log

import pytest

from citeworthy import Document
from citeworthy.text.analyser import analyse, terms_of
from citeworthy.text.languages import language_code, language_of
from citeworthy.text.tokens import hash_word, tokens
from tests.support.streams import at

PIECES = ["the", "of", "Harbour", "harbours", "naïve", "港", "l’eau", "x_1", ". ", "\n> quoted\n"]


@pytest.mark.parametrize("seed", range(5))
def test_analysing_many_equals_doing_it_word_by_word(seed):
    rng = random.Random(seed)

    def some(*sizes):
        return " ".join(rng.choices(PIECES, k=rng.choice(sizes)))

    documents = [
        Document("a", at(0), some(0, 3, 90), some(0, 4), lang=rng.choice(["en", "fr"]))
        for _ in range(20)
    ]
    for document, analysis in zip(documents, analyse(documents), strict=True):
        headline, body = tokens(document.title), tokens(document.text.replace("> quoted\n", ""))
        counts = Counter(terms_of(" ".join(headline * 3 + body), document.lang))
        assert (analysis.title_length, analysis.body_length) == (len(headline), len(body))
        assert analysis.hashes.tolist() == sorted(set(map(hash_word, headline + body)))
        assert analysis.bag.terms.tolist() == sorted(counts)
        assert analysis.bag.as_terms() == pytest.approx({t: 1 + log(n) for t, n in counts.items()})
        assert {*analysis.headline_terms.tolist()} == {*terms_of(document.title, document.lang)}
        opening = Counter(terms_of(" ".join(headline * 5 + body), document.lang))
        expected = {term: 1 + log(count) for term, count in opening.items()}
        assert analysis.opening.as_terms() == pytest.approx(expected)
        lead = " ".join(headline + body[:50])
        assert {*analysis.lead_terms.tolist()} == {*terms_of(lead, document.lang)}


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "The ferries are running to the islands", "A ferry runs to an island"),
        ("es", "Las fábricas reciclan las baterías usadas", "Una fábrica recicla la batería usada"),
        ("de", "Die Fähren fahren zu den großen Inseln", "Eine Fähre fahre zu der großen Insel"),
        ("ru", "Новые корабли и старые пристани", "Новый корабль у старой пристани"),
    ],
)
def test_a_text_is_stemmed_and_stopped_in_its_own_language(language, one, other):
    first, second = analyse(Document("a", at(0), text) for text in (one, other))
    assert first.language == second.language == language
    assert first.bag.terms.tolist() == second.bag.terms.tolist()


@pytest.mark.parametrize(
    ("given", "text", "language"),
    [
        ("pt-BR", "This is plainly English", "pt"),
        ("und", "Le conseil a voté le budget de la ville", "fr"),
        ("", "העובדים פתחו בשביתה ביום שלישי", "he"),
        ("", "Le\x00 conseil\x85 a voté\uffff le budget \ud800de la ville", "fr"),
        ("", "12 https://example.org/the-news-of-the-day", ""),
    ],
)
def test_a_language_is_detected_only_where_none_is_given(given, text, language):
    assert language_of(Document("a", at(0), text, lang=given)) == language


def test_language_tags_lose_their_region_and_old_spelling():
    tags = ["EN_us", "nb-NO", "iw", "zh-Hant", "English", ""]
    assert list(map(language_code, tags)) == ["en", "no", "he", "zh", "", ""]


def test_scripts_without_spaces_give_pairs_of_characters():
    assert tokens("渡轮搁浅了AI 港") == ["渡轮", "轮搁", "搁浅", "浅了", "ai", "港"]


def test_links_and_handles_are_no_terms_of_an_opening():
    text = "RT @ann: Ferry &amp; https://a.example/b渡轮"
    [analysis] = analyse([Document("a", at(0), text, lang="en")])
    assert analysis.opening.terms.tolist() == sorted(terms_of("Ferry 渡轮"))
    assert hash_word("ann") in analysis.hashes
