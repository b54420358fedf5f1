"""The quick parts of the story tracker, against plain versions."""

import random
from collections import Counter
from contextlib import closing
from math import hypot, log

import numpy as np
import pytest

from citeworthy import Document
from citeworthy.candidates.pairs import Arrival
from citeworthy.candidates.stories.index import StoryIndex, key_of
from citeworthy.candidates.stories.vectors import Weigher
from citeworthy.index.arrays import JournaledArray
from citeworthy.index.idf import DocumentFrequencies
from citeworthy.index.near_duplicates import Shingles
from citeworthy.model.records import DAY
from citeworthy.store import Database, Store
from tests.support.news import filler
from tests.support.streams import at


@pytest.fixture
def store():
    with closing(Database(None)) as database, database.writing():
        yield Store(database)


def arrays(amounts):
    return np.array(list(amounts), np.int64), np.array(list(amounts.values()), np.float32)


def arrival(title, text):
    return Arrival(0, 0.0, Document("a", at(0), text, title=title))


def shelved(store):
    query = "SELECT count(*), sum(length(value)) FROM history"
    return store.database.connection.execute(query).fetchone()


@pytest.mark.parametrize("size", [50, 100_000])
def test_a_journaled_array_survives_restarts_in_bounded_room(store, size):
    rng, plain = np.random.default_rng(1), np.zeros(size, np.int64)
    for turn in range(600):
        if turn % 37 == 0:
            array = JournaledArray(store.history, "test", size, "<i8")
            assert (array.values == plain).all()
        places = rng.integers(size, size=5)
        plain[places] = turn % 7
        array.put(places, turn % 7)
        array.save()
        store.history.sweep(0.0)
    rows, length = shelved(store)
    assert rows <= 256
    assert length <= 2 * 12 * min(size, 3_000)


def test_a_small_change_to_a_large_array_is_a_small_write(store):
    array = JournaledArray(store.history, "test", 100_000, "<i8")
    array.put(np.arange(100_000), 1)
    array.save()
    rows, length = shelved(store)
    array.put(np.array([5]), 2)
    array.save()
    assert shelved(store) == (rows + 1, length + 12)


@pytest.mark.parametrize("quoted", ["", "> as she wrote before\n"])
def test_fingerprints_are_the_same_with_and_without_a_wording(quoted):
    text = quoted + " ".join(filler("copy", 200))
    found = Shingles("A headline", text, arrival("A headline", text).analysis).fingerprints
    assert found == Shingles("A headline", text).fingerprints != []


def test_a_storys_similarity_is_the_cosine_with_the_sum_of_its_articles(store):
    rng, idf = random.Random(1), DocumentFrequencies(store.history, "test", prior=22)
    texts = [{t: rng.uniform(1, 3) for t in rng.sample(range(1, 80), 25)} for _ in range(6)]
    for text in texts:
        idf.add(arrays(text)[0])
    seen = Counter(term for text in texts for term in text)

    def unit(amounts):
        length = hypot(*amounts.values())
        return {term: amount / length for term, amount in amounts.items()}

    *articles, query = (unit({t: a * log(28 / (seen[t] + 1)) for t, a in x.items()}) for x in texts)
    weigher, terms, amounts, total = Weigher(idf), *arrays({}), Counter()
    for text, weighted in zip(texts, articles, strict=False):
        story = weigher.with_article(terms, amounts, weigher.weigh(*arrays(text)))
        terms, amounts = story.terms, story.amounts
        total.update(weighted)
        [dot], [shared] = weigher.overlaps(weigher.weigh(*arrays(texts[-1])), terms, amounts, [0])
        cosine = sum(weight * query.get(term, 0) for term, weight in unit(total).items())
        assert dot / story.length == pytest.approx(cosine, 1e-4)
        assert shared == len(total.keys() & query.keys())


def test_idf_is_the_same_after_old_articles_fade_and_after_a_restart(store):
    terms, counts = np.array([1, 2]), DocumentFrequencies(store.history, "test", prior=22)
    for number in range(1, 50_002):
        counts.add(terms[: 1 + (number % 100 == 0)])
    counts.save()
    expected = [1 - log(count + 1) / log(25_023) for count in (25_001, 250)]
    assert counts.idf(terms).tolist() == pytest.approx(expected, abs=1e-5)
    reopened = DocumentFrequencies(store.history, "test", prior=22)
    assert (reopened.idf(terms) == counts.idf(terms)).all()


def test_the_index_ranks_by_dot_product_though_terms_share_rows(store):
    rng, index = random.Random(1), StoryIndex(store.history, "test")
    pool = [row + (twin << 16) for row in range(20) for twin in range(2)]
    stories = {
        key_of(f"{n}"): {row + (rng.randrange(2) << 16): rng.random() for row in range(n, 20)}
        for n in range(10)
    }
    for key, weights in [*stories.items()] * 2:
        index.add(key, *arrays(weights), 0.0)
    query = {term: rng.random() for term in rng.sample(pool, 12)}
    dots = {key: sum(w * query.get(t, 0) for t, w in each.items()) for key, each in stories.items()}
    expected = sorted((key for key in stories if dots[key] > 0.5), key=dots.get, reverse=True)
    assert 2 < len(expected) < len(stories)
    assert [key for key in index.ranked(*arrays(query), 0.5) if key in stories] == expected


def test_a_crowded_term_lets_go_of_light_and_old_stories_first(store):
    index = StoryIndex(store.history, "test")
    noted = [(0.9, 0), (0.01, 30), *[(0.2, 30)] * 10]
    for story, (weight, day) in enumerate(noted):
        index.add(story, *arrays({7: weight}), day * DAY)
    assert sorted(index.ranked(*arrays({7: 1}), 0)) == list(range(2, 12))
