import re

import pytest

from citeworthy import Mention
from citeworthy.text.passages import opening, own_sentences, passage
from tests.support.pages import news


@pytest.mark.parametrize(
    "before",
    [
        "See https://forum.example.org/t/Varnhagen/12 first.",
        '[quote="Varnhagen, post:2"]\nVarnhagen was wrong.\n[/quote]',
        "> Varnhagen was wrong.",
        "```\nprint(Varnhagen)\n```",
        "Read [this](https://a.example/Varnhagen).",
    ],
)
def test_the_passage_is_a_whole_clean_sentence_of_the_authors_own(before):
    own = "Then **Dr. Varnhagen** found [a comet](https://a.example/c_(1)) at 3.5 degrees."
    text = f"{before}\n\n{own} It faded."
    mentions = [Mention("Varnhagen", False, *m.span()) for m in re.finditer("Varnhagen", text)]
    found = passage(news("post", text), mentions)
    assert (found.before, found.match) == ("Then Dr. ", "Varnhagen")
    assert found.after == " found a comet at 3.5 degrees."


def test_paragraphs_that_lost_their_break_are_told_apart():
    first = "Many makers have removed the socket to save room or to keep up with the times."
    second = "Quill is one of the few that still put it in every phone that they sell in the shops."
    assert [each.text for each in own_sentences(first + second)] == [first, second]
    assert len(list(own_sentences("Use a strings.Builder for this."))) == 1


def test_an_ellipsis_does_not_run_into_a_full_stop():
    assert opening("It sailed. Nobody saw it.", 13) == "It sailed. …"
    assert opening("It sailed at dawn.", 11) == "It sailed…"
