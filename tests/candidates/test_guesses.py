"""Guessed names, for real names of many kinds."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from citeworthy import Target
from citeworthy.candidates.entities.names import guessed_names


@pytest.mark.parametrize(
    ("name", "guesses"),
    [
        ("Bill Gates", "Gates"),
        ("Kanye West", "Kanye"),
        ("LeBron James", "James, LeBron"),
        ("Ursula von der Leyen", "Leyen, Ursula, UVDL"),
        ("Владимир Путин", "Путин, Владимир"),
        ("European Union", "EU"),
        ("Associated Press", "AP"),
        ("Labour Party (UK)", "Labour Party"),
        ("American Airlines", ""),
        ("Next plc", ""),
        ("Ford Motor Company", "Ford, FMC"),
        ("Lexus", ""),
        ("France", "French"),
        ("North Korea", "NK, North Korean, North Koreans"),
        ("Georgia (country)", "Georgia, Georgian, Georgians"),
        ("Hong Kong", ""),
        ("Mars", ""),
        ("Covenants", "Covenant"),
        ("Take That", ""),
        ("Formula One", ""),
        ("Her (film)", ""),
        ("Mission: Impossible", "Mission"),
        ("Sex and the City", ""),
        ("Crosby, Stills & Nash", "Nash"),
    ],
)
def test_guesses_are_what_writers_use_and_no_everyday_words(name, guesses):
    found = dict.fromkeys(guess.text for guess in guessed_names(Target("t", "entity", name)))
    assert ", ".join(found) == guesses


@given(st.lists(st.sampled_from([*" -,:().&", "the", "Bank", "North", "Asia", "US"])).map("".join))
@example("-")
def test_no_name_however_odd_gives_a_blank_guess(name):
    assert all(guess.text.strip() for guess in guessed_names(Target("t", "entity", name)))
