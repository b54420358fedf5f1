"""`garbage` means only "not about this target"."""

from random import Random

import pytest

from citeworthy import Judgment, Target
from tests.support.streams import at, doc

NAME = "Tomas Verhel"
TARGET = Target("v", "entity", NAME)
WORDS = {
    "ball": "goal match striker league coach penalty season club transfer fans stadium cup keeper",
    "lab": "protein enzyme study journal laboratory cells grant professor genome trial microscope",
}
COMMON = "week city people Monday year plan report new second local public long early team result"


def article(number, sense):
    random = Random(number)
    words = random.choices(WORDS[sense].split(), k=14) + random.choices(COMMON.split(), k=22)
    random.shuffle(words)
    text = f"{NAME} said that {' '.join(words[:18])}. The {' '.join(words[18:])}."
    return doc(number, text, title=f"{NAME} {words[0]} {words[1]}")


def answers(workspace):
    return {int(e.document.id): e for e in workspace.inbox("v", limit=100, at_least="garbage")}


def hidden(workspace):
    return {number for number, entry in answers(workspace).items() if entry.grade == "garbage"}


def mixed(workspace):
    """Twenty articles on each, with the footballer's at the even numbers."""
    workspace.add([TARGET, *(article(n, "lab" if n % 2 else "ball") for n in range(40))])


def test_marks_hide_the_namesake_and_leave_the_target_as_it_was(workspace):
    mixed(workspace)
    before = answers(workspace)
    for number in range(0, 18, 2):
        workspace.judge("v", str(number), "garbage")
    after = answers(workspace)
    assert hidden(workspace) == set(range(18, 40, 2))
    for number in range(1, 40, 2):
        assert after[number].score == pytest.approx(before[number].score)
        assert after[number].grade == before[number].grade


def test_marks_made_before_the_target_was_ever_in_the_news_do_not_hide_it(workspace):
    marks = [Judgment("v", str(n), "garbage", at(n)) for n in range(9)]
    workspace.add([TARGET, *marks, *(article(n, "ball") for n in range(10))])
    workspace.add(article(n, "lab") for n in range(10, 20))
    assert [each.grade == "garbage" for each in workspace.assessments()[9:]] == [True] + [
        False
    ] * 10


def test_one_mark_hides_nothing_else(workspace):
    mixed(workspace)
    workspace.judge("v", "1", "garbage")
    assert not hidden(workspace)


def test_skips_and_silence_hide_nothing(workspace):
    workspace.configure(unjudged="negative", settle_days=1)
    skips = [Judgment("v", str(n), "neutral" if n else "vital", at(n)) for n in range(40)]
    workspace.add([TARGET, *skips, *(article(n, "lab") for n in range(120))])
    workspace.add([doc(120, "Verhel was there too.")])
    assert "garbage" not in {each.grade for each in workspace.assessments()}
    assert not hidden(workspace)


def test_a_skip_that_becomes_a_mark_teaches_and_a_corrected_mark_does_not(workspace):
    mixed(workspace)
    for grade, is_hiding in (("neutral", False), ("garbage", True), ("neutral", False)):
        for number in range(0, 18, 2):
            workspace.judge("v", str(number), grade)
        assert bool(hidden(workspace)) == is_hiding


def test_a_copy_of_a_marked_document_is_lowered_even_among_nothing_but_copies(workspace):
    text = article(0, "ball").text
    workspace.add([TARGET, *(doc(n * 1_000, text) for n in range(6))])
    workspace.judge("v", "0", "garbage")
    workspace.add([doc(9_000, text)])
    *earlier, latest = workspace.assessments()
    assert latest.score < earlier[-1].score / 2
