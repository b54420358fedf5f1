import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeworthy.text.hashtags import find, identity, remove, written
from tests.support.streams import doc


@pytest.mark.parametrize(
    "tag",
    [
        "OpenData",
        "covid19",
        "2020vision",
        "a_b",
        "می\u200cخواهم",
        "ภาษาไทย",
        "हिन्दी",
        "東京・大阪",
        "col·legi",
        "Cafe\u0301",
    ],
)
def test_a_tag_survives_whole(tag):
    assert find(f"so (#{tag}), then") == [tag]
    assert remove(f"so #{tag} then") == "so then"


@pytest.mark.parametrize(
    "text",
    [
        "C#m",
        "it&#x27;s",
        "#1",
        "# title",
        "#️⃣",
        "https://a.example/?x=#top",
        "www.a.example/#top",
        "#http://a.example",
        "#" + "a" * 141,
    ],
)
def test_what_only_looks_like_a_tag(text):
    assert find(text) == []


def test_tags_need_no_spaces_around_them():
    assert find("#one#two 今日は＃天気 ❤️#love") == ["one", "two", "天気", "love"]


def test_identity_ignores_case_width_and_latin_accents_only():
    assert identity("#Café") == identity("ＣＡＦＥ") == "cafe"
    assert identity("Straße") == identity("STRASSE")
    assert identity("мой") != identity("мои")
    assert identity("かき") != identity("かぎ")


def test_tags_beside_the_text_count_but_not_categories():
    post = doc(1, "#Rain and #rain", tags=("#RAIN", "Wind", "World news", ""))
    assert written(post) == {"rain": "Rain", "wind": "Wind"}


@given(st.lists(st.sampled_from(["#Tag", "word", "#তাগ", "\n", "  ", "end."])))
def test_removing_leaves_the_other_words_and_no_gap(parts):
    kept = [part for part in parts if part.strip() and not part.startswith("#")]
    assert remove(" ".join(parts)) == " ".join(kept)
