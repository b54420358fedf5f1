import pytest

from citeworthy import Mention, Target
from citeworthy.candidates.entities.finder import CandidateFinder
from citeworthy.candidates.entities.names import guessed_names
from tests.support.streams import ADA, at, doc


def candidates(targets, document):
    return CandidateFinder(targets).find([document], [document.time.timestamp()])[0]


@pytest.mark.parametrize(
    ("name", "guesses"),
    [
        ("Ada Quill", {"Quill", "Ada"}),
        ("Robin Leigh-Marsh, economist", {"Robin Leigh-Marsh", "Leigh-Marsh", "RLM"}),
        ("Sam Tolland Jr.", {"Sam Tolland", "Tolland"}),
        ("OPEC", {"OPEC"}),
        ("US", set()),
        ("Bank of Sellow", set()),
        ("University of Sellow", {"Sellow"}),
        ("Tidal Holdings Inc.", {"Tidal"}),
        ("National Bank", set()),
        ("Tidal power", {"Tidal powers"}),
        ("Replace-by-fee (RBF)", {"Replace-by-fee", "RBF", "RBFs"}),
    ],
)
def test_guessed_names(name, guesses):
    assert {guess.text for guess in guessed_names(Target("t", "entity", name))} == guesses


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        ("Sellow University", "a sellow study", "sellow"),
        ("Sellow University", "#SellowLaw", "Sellow"),
        ("Ada Quill", "go #quill", "quill"),
        ("Ada Quill", "a quill pen", None),
        ("Sellia", "Two Sellians left", "Sellians"),
        ("TWX", "at twx today", "twx"),
        ("WHO", "who knows", None),
        ("WHO", "#who", "who"),
        ("International Tide Agency", "the ITA said", "ITA"),
    ],
)
def test_short_names_are_weak_matches(name, text, found):
    mentions = candidates([Target("t", "entity", name)], doc(1, text)).get("t", [])
    assert [(text[m.start : m.end], m.weak) for m in mentions] == [(found, True)] * bool(found)


def test_guesses_alone_make_only_a_few_candidates():
    quills = [Target(name, "entity", f"{name} Quill") for name in ("Ada", "Bo", "Cy", "Di")]
    assert len(candidates(quills[:3], doc(1, "Quill spoke"))) == 3
    assert candidates(quills, doc(1, "Quill spoke")) == {}
    assert "Di" in candidates(quills, doc(1, "Di Quill spoke"))
    surnames = [f"Sel{letter}ow" for letter in "bcdfghjk"]
    people = [Target(surname, "entity", f"Ada {surname}") for surname in surnames]
    found = candidates(people, doc(1, ", ".join(surnames), title=surnames[-1]))
    assert list(found) == [*surnames[:3], surnames[-1]]


def test_a_banned_name_is_not_guessed_and_a_variant_is():
    ada = Target("ada", "entity", "Ada Quill", variants=("Countess",), banned=("quill",))
    [mention] = candidates([ada], doc(1, "Quill met the Countess, not a countess"))["ada"]
    assert mention == Mention("Countess", False, 14, 22, True, "variant")


def test_a_surname_alone_is_a_weak_match_if_capitalised():
    assert candidates([ADA], doc(1, "Ada Quill wrote. Quill's quill broke.", title="QUILL")) == {
        "ada": [
            Mention("Quill", True, 0, 5, True, "surname"),
            Mention("Ada Quill", False, 0, 9),
            Mention("Quill", False, 17, 22, True, "surname"),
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


@pytest.mark.parametrize(
    ("title", "text", "found"),
    [
        ("NEW TAX ON OIL", "The tax was raised.", []),
        ("Prices", "The meadow was sold.", []),
        ("OIL MEETS", "OIL met at Meadow.", ["firm", "league"]),
        ("OIL MEETS", "", ["league"]),
        ("prices", "all in small letters, like meadow", ["firm"]),
        ("", "A post on meadow.", ["firm"]),
    ],
)
def test_in_an_article_a_guess_needs_its_capitals(title, text, found):
    targets = [
        Target("firm", "entity", "Meadow Holdings"),
        Target("league", "entity", "Orrin Inventors League"),
    ]
    assert list(candidates(targets, doc(1, text, title=title))) == found


def test_mentions_do_not_grow_with_the_text_times_the_targets():
    document = doc(1, "x " * 5_000)
    assert len(candidates([Target("x", "entity", "x")], document)["x"]) == 100
    sharing = [Target(str(n), "entity", f"Firm {n}", aliases=("x",)) for n in range(2_000)]
    found = candidates(sharing, document)
    assert (len(found), sum(map(len, found.values()))) == (2_000, 2_000)
