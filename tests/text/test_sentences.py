import random

import pytest

from citeworthy.text.sentences import sentence_spans, sentences

# "|" marks where a sentence ends.
SPLITS = [
    "It rained.| Did it?| Yes!| Good",
    "Dr. Ada K. Lovelace met Mr. Babbage at 3 p.m. on Jan. 5.| Nobody came.",
    "The U.S. Senate sat.| It is in the U.S.| The rest is not.",
    "Acme Inc. said it rose 3.5 pct, e.g. in Rome.| See example.org/a.b?c=1 too.",
    '"Why?" he asked.| "Because."| She left.',
    "It fell in 1990.[3][4]| Later it rose.",
    "this is broken. |anyone else? |me too",
    "Am 3. Oktober kam er z. B. nach Bonn.| Dann ging er.",
    "А. С. Пушкин родился в 1799 г. в Москве.| Он поэт.",
    "今天下雨。|明天呢？|「はい。」と言った。",
    "यह घर है।| वह बड़ा है।",
    "هل أنت هنا؟| نعم.| حسنا",
    "A heading|\nThe text follows.|\n\nanother paragraph",
    "Steps:|\n1. Open it|\n2. Shut it|\n- one thing|\n- another",
    "The proposal was sent to the list last week and then read by\nAda Lovelace, who\nliked it.",
    "Bob wrote:|\n> the fee is too low for this to be\n> relayed at all|\nI agree.",
    "One.|\r\n\r\nTwo and\r\nthree.",
]


@pytest.mark.parametrize("marked", SPLITS)
def test_sentences_end_where_a_reader_would_stop(marked):
    expected = [" ".join(part.split()) for part in marked.split("|")]
    assert sentences(marked.replace("|", "")) == expected


def test_spans_cover_all_but_white_space_in_order():
    chance = random.Random(1)
    pieces = [*".!?。…\n\n  \t>-\"'aA1", "Mr", "word", "[1]", "\r\n", "\x1c", "\xa0"]
    for _ in range(2_000):
        text = "".join(chance.choices(pieces, k=chance.randrange(25)))
        parts = [text[start:end] for start, end in sentence_spans(text)]
        assert all(part and part == part.strip() for part in parts), repr(text)
        assert "".join("".join(parts).split()) == "".join(text.split())
