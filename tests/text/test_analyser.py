import random
from collections import Counter
from math import log

import pytest

from citeworthy.text.analyser import analyse, sentence_ends, terms_of
from citeworthy.text.tokens import hash_word, words
from citeworthy.text.vectors import NO_TERM, term_of

PIECES = ["the", "of", "Harbour", "harbours", "naïve", "港", "l’eau", "x_1", ". ", "\n> quoted\n"]


@pytest.mark.parametrize("seed", range(5))
def test_taking_many_apart_equals_doing_it_word_by_word(seed):
    rng = random.Random(seed)
    documents = [
        tuple(" ".join(rng.choices(PIECES, k=rng.choice(sizes))) for sizes in ((0, 4), (0, 3, 90)))
        for _ in range(20)
    ]
    for (title, text), wording in zip(documents, analyse(documents), strict=True):
        headline, body = words(title), words(text.replace("> quoted\n", ""))
        counts = Counter(map(term_of, headline * 3 + body))
        del counts[NO_TERM]
        assert (wording.title_words, wording.body_words) == (headline, body)
        assert wording.hashes.tolist() == sorted(set(map(hash_word, headline + body)))
        assert wording.bag.terms.tolist() == sorted(counts)
        assert wording.bag.as_terms() == pytest.approx({t: 1 + log(n) for t, n in counts.items()})
        assert wording.headline_terms.tolist() == sorted(set(terms_of(title)))
        assert {*wording.lead_terms.tolist()} == {*map(term_of, headline + body[:50])} - {NO_TERM}


def test_an_initial_or_a_decimal_point_ends_no_sentence():
    text = 'J. Quill paid 1.5 million. "Why not?" she said\n\nof it.'
    assert [text[end:][:3] for end in sentence_ends(text)] == ['"Wh', "she", "of "]
