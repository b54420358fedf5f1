from random import Random

import pytest

from citeworthy import Article, Judgment, Target, Workspace
from tests.support.streams import at, doc

TOPIC = Target("t", "topic", "river flooding")
RELATED = "levee sandbags evacuated crest rainfall embankment"
OTHER = """
    council budget school match coach museum concert painter bakery election tram harbour novel
    theatre orchard tariff judge clinic airport festival library market union bridge factory
"""


def filler(number, length=14):
    return " ".join(Random(number).sample(OTHER.split(), length))


def stream(size=60):
    """Every sixth document is on the topic."""
    return [
        doc(n, filler(n) if n % 6 else f"Floods along the rivers: {RELATED}. {filler(n, 3)}")
        for n in range(size)
    ]


def shown(workspace):
    return [entry.document.id for entry in workspace.inbox(limit=100, at_least="neutral")]


@pytest.mark.parametrize("is_watched_first", [True, False])
def test_stems_in_any_order_beat_a_passing_phrase(workspace, is_watched_first):
    documents = [
        doc(0, "Two rivers flooded farms. The floods may last.", title="Floods as rivers rise"),
        doc(
            1, "The library, the museum and the river flooding exhibit close early.", title="Hours"
        ),
        doc(2, "The council met to discuss the school budget.", title="Budget"),
    ]
    for part in ([TOPIC], documents) if is_watched_first else (documents, [TOPIC]):
        workspace.add(part)
    assert shown(workspace) == ["0", "1"]


def test_a_match_does_not_gain_from_the_terms_that_it_gave(workspace):
    passing = doc(20, "The wine river vintage grapes cellar barrels corks tasting vineyard")
    workspace.add([TOPIC, *(doc(n, filler(n)) for n in range(20)), passing])
    [entry] = workspace.inbox()
    assert entry.score == pytest.approx(entry.score_at_arrival, abs=0.02)


def test_related_terms_are_learned_from_the_best_matches(workspace):
    workspace.add([TOPIC, doc(-1, RELATED), *stream(), doc(60, RELATED)])
    assert {each.document for each in workspace.assessments()} >= {"60"}
    assert "-1" not in {each.document for each in workspace.assessments()}
    assert set(shown(workspace)) == {str(n) for n in range(0, 61, 6)}


@pytest.mark.parametrize(
    "given",
    [{"description": RELATED}, {"reference": RELATED}, {"articles": (Article(text=RELATED),)}],
)
def test_a_description_page_or_example_finds_documents_without_the_words(workspace, given):
    workspace.add([Target("t", "topic", "inundations", **given), *stream(12)])
    assert set(shown(workspace)) == {"0", "6"}


def test_citations_teach_related_terms(workspace):
    cited = [Judgment("t", str(n), "useful", at(n)) for n in (0, 6)]
    workspace.add([Target("t", "topic", "inundations"), *cited, *stream(24)])
    assert set(shown(workspace)) == {"12", "18"}


def test_a_topic_is_stemmed_in_each_documents_language(workspace):
    text = "Las inundaciones de los ríos han obligado a evacuar tres pueblos de la provincia."
    workspace.add([Target("t", "topic", "inundación"), doc(0, text, lang="es")])
    assert shown(workspace) == ["0"]


def test_a_name_of_stop_words_is_found_as_a_phrase(workspace):
    workspace.add([Target("t", "topic", "IT"), doc(0, "New IT systems"), doc(1, "Sell it")])
    assert shown(workspace) == ["0"]


def test_restarts_change_no_score(workspace, tmp_path):
    judgments = [Judgment("t", "6", "useful", at(7)), Judgment("t", "12", "garbage", at(13))]
    documents = stream(36)
    workspace.add([TOPIC, *judgments, *documents])
    with Workspace(tmp_path / "cut.db") as cut:
        cut.add([TOPIC, *judgments])
    for start in range(0, 36, 7):
        with Workspace(tmp_path / "cut.db") as cut:
            cut.add(documents[start : start + 7])
            answers = cut.assessments()
    assert answers == workspace.assessments()


def test_a_perfect_match_is_not_certain_to_be_cited(workspace):
    workspace.add([TOPIC, *stream(), doc(60, f"River flooding: {RELATED}", title="River flooding")])
    best, second, *_ = sorted((entry.score for entry in workspace.inbox()), reverse=True)
    assert 0.5 < second < best < 0.95


def test_skips_lower_a_topic_that_was_never_cited(workspace):
    workspace.add([TOPIC, *stream(120)])
    before = {entry.document.id: entry.score for entry in workspace.inbox(limit=100)}
    for number in range(0, 114, 6):
        workspace.judge("t", str(number), "neutral")
    after = {entry.document.id: entry.score for entry in workspace.inbox(limit=100)}
    assert after["114"] < before["114"] / 2
