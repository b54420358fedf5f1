import pytest

from citeworthy import InputError, Target
from tests.candidates.test_topics import RELATED, TOPIC, shown, stream
from tests.support.streams import doc


def test_related_terms_are_listed_as_words_and_can_be_banned(workspace):
    workspace.add([TOPIC, *stream(), doc(60, "sandbags levee")])
    assert set(workspace.profiles.show("t").related_terms[:7]) == {"along", *RELATED.split()}
    assert "60" in shown(workspace)
    workspace.profiles.ban("t", "sandbag", "Levees")
    assert not {"sandbags", "levee"} & set(workspace.profiles.show("t").related_terms)
    assert "60" not in shown(workspace)
    workspace.profiles.unban("t", "sandbag", "Levees")
    assert "60" in shown(workspace)


def test_only_a_topic_takes_examples(workspace):
    workspace.add(stream(12))
    workspace.watch("inundations", kind="topic", examples=[RELATED])
    assert set(shown(workspace)) == {"0", "6"}
    workspace.edit("inundations", examples=[])
    assert shown(workspace) == []
    with pytest.raises(InputError, match="only a topic"):
        workspace.watch("Ada Quill", examples=[RELATED])


@pytest.mark.parametrize(
    ("name", "is_topic"),
    [
        *((name, True) for name in ("battery recycling", "Solar power", "inflation")),
        *((name, True) for name in ("Climate Change", "énergie solaire", "Remote Learning")),
        *((name, False) for name in ("Ada Lovelace", "Stephen King", "adidas", "Beijing", "東京")),
        *((name, False) for name in ("@some.handle", "World Health Organization", "Area 51")),
    ],
)
def test_which_names_look_like_topics(workspace, name, is_topic):
    assert workspace.profiles.looks_like_topic(Target("t", "entity", name)) == is_topic
    assert not workspace.profiles.looks_like_topic(Target("t", "topic", name))


def test_the_parts_of_an_address_are_no_related_terms(workspace):
    linked = [doc(60 + n, f"River flooding, {RELATED} https://gauges.org/{n}") for n in range(9)]
    workspace.add([TOPIC, *stream(), *linked, doc(70, "https://river.org/flooding")])
    terms = set(workspace.profiles.show("t").related_terms)
    assert "levee" in terms
    assert not terms & {"https", "gauges", "org"}


def test_a_page_gives_a_topic_its_terms(workspace):
    workspace.add([Target("t", "topic", "inundations"), *stream(12)])
    assert shown(workspace) == []
    page = f"# Inundations\n\nThey come in spring.\n\n## Signs\n\nLook for {RELATED}.\n"
    workspace.pages.set_content("t", "inundations.md", page.encode())
    assert set(shown(workspace)) == {"0", "6"}
