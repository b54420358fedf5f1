import pytest
from streams import ADA, at, doc

from citeworthy import Mention, Target
from citeworthy.matching.candidates import CandidateFinder
from citeworthy.matching.names import guessed_names


def candidates(targets, document):
    return CandidateFinder(targets).find([document], [document.time.timestamp()])[0]


@pytest.mark.parametrize(
    ("name", "guesses"),
    [
        ("Ada Quill", ["Quill"]),
        ("Robin Leigh-Marsh, economist", ["Leigh-Marsh"]),
        ("Sam Tolland Jr.", ["Tolland"]),
        ("Ada Quill (writer)", ["Quill"]),
        ("OPEC", ["OPEC"]),
        ("WHO", []),
        ("Sellow", []),
        ("Bank of Sellow", []),
        ("Tidal Holdings Inc.", []),
        ("Tidal power", []),
        ("climate change", []),
    ],
)
def test_guessed_names(name, guesses):
    assert [guess.text for guess in guessed_names(Target("t", "entity", name))] == guesses


def test_a_surname_alone_is_a_weak_match_if_capitalised():
    assert candidates([ADA], doc(1, "Ada Quill wrote. Quill's quill broke.", title="QUILL")) == {
        "ada": [
            Mention("Quill", True, 0, 5, weak=True),
            Mention("Ada Quill", False, 0, 9),
            Mention("Quill", False, 17, 22, weak=True),
        ]
    }


def test_a_surname_within_another_targets_name_is_that_targets():
    bo = Target("bo", "entity", "Bo Quill", time=at(5))
    assert list(candidates([ADA, bo], doc(5, "Bo Quill"))) == ["bo"]
    assert list(candidates([ADA, bo], doc(4, "Bo Quill"))) == ["ada"]


def test_a_post_is_a_candidate_for_its_own_story_alone():
    stories = [Target("flood", "story", "The flood"), Target("vote", "story", "The vote")]
    assert candidates(stories, doc(1, "After the vote", story="flood")) == {"flood": []}
    assert list(candidates(stories, doc(1, "After the vote"))) == ["vote"]
    assert candidates(stories, doc(1, "The vote", story="unwatched")).keys() == {"vote"}
