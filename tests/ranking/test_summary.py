import pytest

from citeworthy.ranking.summary import summarise
from tests.support.streams import doc

NEWS = "The Skarn ferry will stop running in May after forty years of service."
NEXT = "Islanders must then fly to the mainland."


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        (f"SKARN (Wire) - {NEWS} {NEXT} More follows here later today.", f"{NEWS} {NEXT}"),
        (f"Hi all, I hope that you are well today.\n\n> Quoted, and long enough.\n\n{NEWS}", NEWS),
        (f"“It is a sad day for all of us on the island.” {NEWS}", NEWS),
        (f"{NEWS}\n\n> Is that so?\n\n{NEXT}", f"{NEWS} […] {NEXT}"),
        (f"CLOSE The Skarn ferry is to stop running, as this video shows.\n{NEWS}", NEWS),
        (
            f"The Skarn ferry is to stop running, seen here in June. Photograph: Bo Lee\n\n{NEWS}",
            NEWS,
        ),
        (f"plan to stop the Skarn ferry running is one that I wrote about before.\n\n{NEWS}", NEWS),
        ("The Skarn ferry, which has run for forty years, will soon…", ""),
    ],
)
def test_a_summary_is_whole_sentences_that_make_sense_alone(text, summary):
    assert summarise(doc(1, text, title="Skarn ferry to stop running")) == summary
