"""Candidates without a name, namesakes and novelty, as an editor meets them."""

import random
from contextlib import closing

import numpy as np
import pytest

from citeworthy import Judgment, Target
from citeworthy.candidates.entities.exemplars import Exemplars
from citeworthy.index.inverted import MOST_SHARING, TermIndex
from citeworthy.model.records import DAY, Article, Relations
from citeworthy.pipeline.intake import Intake
from citeworthy.store import Store
from citeworthy.store.database import Database
from citeworthy.text.analyser import analyse
from citeworthy.text.vectors import SparseVector
from tests.support.streams import FILLER, at, doc

BARRAGE = Target("b", "entity", "Sellow Barrage", description="Tidal turbines in the estuary dam")
JAGUAR = Target("j", "entity", "Jaguar")
CATS = [
    "A jaguar was seen hunting capybara in the wetlands, where the big cat has few rivals",
    "Rangers tracked a jaguar and her cubs through the rainforest, the cat's last habitat",
    "The zoo's jaguar, a spotted cat born in the rainforest, has had two cubs",
    "Ranchers fear the jaguar as its habitat shrinks and the cat hunts cattle near the wetlands",
]
CARS = [
    "Jaguar will build an electric saloon at its plant, the car maker told dealers",
    "Sales at Jaguar fell as dealers waited for the new electric car",
]


def noise(count=30):
    rng = random.Random(0)
    return [doc(100 + n, " ".join(rng.choices(FILLER, k=12)), time=at(0)) for n in range(count)]


def candidates(workspace):
    return {answer.document for answer in workspace.assessments()}


@pytest.mark.parametrize("is_watched_first", [True, False])
def test_a_document_like_the_description_is_a_candidate(workspace, is_watched_first):
    documents = [doc(1, "New turbines for the estuary dam"), doc(2, "The turbines were late")]
    steps = [[BARRAGE], [*noise(), *documents]]
    for records in steps if is_watched_first else reversed(steps):
        workspace.add(records)
    assert candidates(workspace) == {"1"}


def test_relations_find_a_document(workspace):
    relations = Relations(mutual=("Ilse Varnholt", "Tidal Works"))
    target = Target("b", "entity", "Sellow Barrage", relations=relations)
    workspace.add([target, *noise(), doc(1, "Ilse Varnholt visited Tidal Works")])
    assert candidates(workspace) == {"1"}


def test_a_document_like_a_cited_one_is_a_candidate_only_after_the_citation(workspace):
    about = "sluice gates corrode in brackish silt"
    documents = [doc(1, f"Sellow Barrage: {about}"), doc(2, about), doc(4, f"More {about}")]
    workspace.add([BARRAGE, Judgment("b", "1", "vital", at(3)), *noise(), *documents])
    assert candidates(workspace) == {"1", "4"}


def test_a_reply_is_a_candidate_through_its_thread(workspace):
    opening = doc(1, "The Sellow Barrage leaks", thread="t")
    workspace.add([BARRAGE, opening, doc(2, "Since when?", thread="t"), doc(3, "Since when?")])
    assert candidates(workspace) == {"1", "2"}


def test_an_entitys_own_account_needs_no_name(workspace):
    workspace.add([JAGUAR, doc(1, "Out now", author="JaguarUK"), doc(2, "Hi", author="my_jaguar")])
    assert candidates(workspace) == {"1"}


def test_candidates_without_a_name_do_not_flood_the_inbox(workspace):
    alike = [
        Target(f"t{n}", "entity", f"Name{n}", description=BARRAGE.description) for n in range(40)
    ]
    workspace.add([*alike, *noise(), doc(1, "New turbines for the estuary dam")])
    assert len(workspace.assessments()) == 3
    assert {entry.grade for entry in workspace.inbox()} == {"neutral"}


def test_the_net_widens_for_an_editor_who_cites_what_gives_no_name(workspace):
    about = BARRAGE.description
    alike = [Target(f"t{n}", "entity", f"Name{n}", description=about) for n in range(40)]
    cited = [Judgment("t0", str(n), "vital", at(n)) for n in range(12)]
    workspace.add([*alike, *cited, *noise(), *(doc(n, about) for n in range(14))])
    documents = [answer.document for answer in workspace.assessments()]
    assert (documents.count("5"), documents.count("13")) == (3, 32)


@pytest.mark.parametrize("cites_a_car", [True, False])
def test_a_namesake_stops_appearing_after_a_few_judgments(workspace, cites_a_car):
    workspace.add([JAGUAR, *noise(), *(doc(n, text) for n, text in enumerate(CATS + CARS))])
    assert "3" in [entry.document.id for entry in workspace.inbox(at_least="neutral")]
    for number in "012":
        workspace.judge("j", number, "garbage")
    if cites_a_car:
        workspace.judge("j", "4", "vital")
    workspace.add(
        [doc(9, "A jaguar and her cubs left the rainforest habitat"), doc(10, CARS[1] + "s")]
    )
    shown = {entry.document.id for entry in workspace.inbox(at_least="neutral")}
    assert {"5", "10"} <= shown <= {"4", "5", "10"}
    [cat] = [entry for entry in workspace.inbox(at_least="garbage") if entry.document.id == "3"]
    assert "resembles what you marked as not about this target" in [r.text for r in cat.reasons]


def test_a_repeat_of_what_was_cited_ranks_below_news(workspace):
    cited = "Jaguar will close its Sellow plant in March and cut 900 jobs, the union said on Monday"
    repeat = "Jaguar is cutting 900 jobs: the Sellow plant closes in March, a union has confirmed"
    news = "Jaguar has found a buyer for the Sellow site, a battery firm that promises to rehire"
    workspace.add([JAGUAR, *noise(), doc(1, cited), doc(2, news), doc(3, repeat)])
    workspace.judge("j", "1", "vital")
    first, second = workspace.inbox(at_least="garbage")
    assert (first.document.text, second.document.text) == (news, repeat)
    assert "you have cited this news already" in [r.text for r in second.reasons if r.weight < 0]


def bag_of(words):
    return analyse([Article(text=" ".join(words))])[0].bag.unit()


def test_a_profile_forgets():
    old, new = bag_of(["harbour"]), bag_of(["senate"])
    after_a_year = Exemplars().plus(1, 0, old).plus(2, 365 * DAY, new)
    assert after_a_year.centre.dot(new) == pytest.approx(2 * after_a_year.centre.dot(old))
    assert after_a_year.plus(3, 5 * 365 * DAY, new).centre.dot(old) == 0
    for number in range(3, 1_000):
        after_a_year = after_a_year.plus(number, 365 * DAY, new)
    assert len(after_a_year.kept) == 400


@pytest.mark.parametrize("seed", range(3))
def test_the_index_agrees_with_comparing_every_target(seed):
    rng, factors, bags = random.Random(seed), np.ones(64, np.float32), {}
    index = TermIndex(lambda terms: factors[terms % 64])
    for _ in range(60):
        target = str(rng.randrange(30))
        bags[target] = bag_of(rng.choices(FILLER, k=4))
        index.put(target, bags[target].as_terms())
        if rng.random() < 0.2:
            factors[:] = [rng.uniform(0.1, 1) for _ in factors]
            index.note_new_idf()
        index.cosines([bags[target].unit()], 0.1)
    weighed = {target: bag.unit(factors[bag.terms % 64]) for target, bag in bags.items()}
    documents = [bag_of(rng.choices(FILLER, k=size)).unit() for size in (5, 0, 3)]
    for document, found in zip(documents, index.cosines(documents, 0.1), strict=True):
        plain = {target: document.dot(bag) for target, bag in weighed.items()}
        assert found.highest == pytest.approx(max(plain.values()), abs=1e-6)
        assert found.scores == sorted(found.scores, reverse=True)
        assert dict(zip(found.targets, found.scores, strict=True)) == pytest.approx(
            {target: cosine for target, cosine in plain.items() if cosine >= 0.1}, abs=1e-6
        )
        assert index.cosines([document], 0.1) == [found]


def test_a_term_that_many_targets_share_costs_nothing():
    index, bag = TermIndex(np.ones_like), SparseVector(np.array([7]), np.ones(1, np.float32))
    for target in range(MOST_SHARING + 1):
        index.put(str(target), bag.as_terms())
    assert index.cosines([bag], 0.1)[0].highest == 0


def test_comparing_ahead_gives_what_each_document_would_get_alone():
    rng = random.Random(1)
    targets = [
        Target(str(n), "entity", f"Firm{n} Works{n}", description=" ".join(rng.sample(FILLER, 6)))
        for n in range(8)
    ]
    documents = [doc(n, " ".join(rng.choices(FILLER, k=12)), title="News") for n in range(80)]
    judgments = [Judgment(str(n % 8), str(n), "vital", at(n + 2)) for n in range(0, 80, 17)]
    runs = []
    for batch_size in (1, 80):
        with closing(Database(None)) as database:
            intake = Intake(Store(database), batch_size=batch_size)
            intake.add_targets(enumerate(targets), pytest.fail)
            intake.add_judgments(enumerate(judgments))
            intake.add_documents(enumerate(documents), pytest.fail)
            query = "SELECT document, target, ties, features FROM assessments"
            runs.append(database.connection.execute(query).fetchall())
    assert runs[0] == runs[1]
    assert len(runs[0]) > 40
