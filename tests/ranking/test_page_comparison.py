import pytest

from citeworthy.formats.pages.reading import read_page
from citeworthy.ranking.pages.comparison import compare, key_sentences
from citeworthy.ranking.pages.grading import regraded
from citeworthy.ranking.pages.index import PageIndex
from tests.support.pages import CITED, MARKDOWN, NAME, TEXTS, news


@pytest.fixture(scope="module")
def compared():
    index = PageIndex(read_page("markdown", MARKDOWN))
    return lambda *given, **fields: compare(news(*given, **fields), index, [NAME, "Varnhagen"])


def test_a_new_sentence_comes_first_with_its_section(compared):
    new, known = compared("prize").findings
    assert (new.mark, new.section) == ("new", "Honours")
    assert TEXTS["prize"][new.start : new.end].startswith("On Friday she won")
    assert (known.mark, known.page_sentence) == (
        "known",
        "She built the Tarn survey of faint comets.",
    )
    assert new.known < 0.5 < known.known


def test_another_figure_stands_beside_the_pages(compared):
    [found] = compared("figure").findings
    assert (found.mark, found.old_value, found.new_value) == ("changes", "14", "17")
    assert found.section == "Work"


def test_a_retelling_may_be_a_missing_source_but_a_mirror_may_not(compared):
    retelling, mirror = compared("retelling"), compared("mirror")
    assert (retelling.standing, mirror.standing) == ("retells", "copies")
    assert retelling.findings[0].needs_citation
    assert not any(each.supports for each in mirror.findings)
    longer = compared("one", TEXTS["mirror"] + " A storm wrecked the largest mirror last night.")
    assert longer.standing == "adds" and not any(each.supports for each in longer.findings)


def test_a_cited_address_is_known_in_any_form(compared):
    assert compared("prize", url=f"{CITED}/?utm_source=feed").standing == "cited"
    assert compared("prize", url=f"{CITED}#post-2").standing == "adds"


@pytest.mark.parametrize(
    "text",
    [
        "Ilse Varnhagen, an astronomer who had directed the Tarn Observatory since 2011, has died.",
        "Ilse Varnhagen did not build the Tarn survey of faint comets.",
        "Ilse Varnhagen has resigned.",
        TEXTS["mirror"] + " A storm wrecked the largest mirror last night.",
    ],
)
def test_a_few_words_can_be_the_news(compared, text):
    assert compared("one", text).standing == "adds"


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("Varnhagen will leave the observatory in October, she told its board on Monday.", "known"),
        ("Varnhagen has told Radio Tarn why she will leave the observatory in October.", "known"),
        ("Varnhagen will leave the observatory in October, she said after being arrested.", "new"),
        ("Varnhagen will leave the observatory in October and teach.", "new"),
        ("Varnhagen will not leave the observatory in October.", "new"),
    ],
)
def test_who_was_told_is_no_news(text, mark):
    page = "Varnhagen will leave the observatory in October and will not teach."
    [found] = compare(news("one", text), PageIndex(read_page("markdown", page)), [NAME]).findings
    assert found.mark == mark


def test_a_sites_own_notices_add_nothing(compared):
    text = TEXTS["retelling"] + " Subscribe to our newsletter for daily updates."
    assert compared("one", text).standing == "retells"


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Are the logs published somewhere? I think they may be useful!", {"reply_to": "post"}),
        ("The fair drew a large crowd.\n\n" * 4 + "Ilse Varnhagen speaking at a memorial", {}),
        ("(post removed by author)", {"title": "Ilse Varnhagen on comets"}),
    ],
)
def test_a_question_a_remark_or_a_caption_adds_nothing(compared, text, fields):
    found = compared("one", text, **fields)
    assert found.standing == "unknown"
    assert regraded(0.9, "vital", found)[1] == "neutral"


def test_the_lead_takes_additions_only_where_it_is_the_body(compared):
    said = "Ilse Varnhagen judged a marmalade contest."
    assert compared("one", said, title="Jam").findings[0].section_number is None
    page = "A comet is ice. It has a tail. Its orbit is long.\n\n## Names\n\nFinders name comets.\n"
    index = PageIndex(read_page("markdown", page))
    assert compare(news("one", "A comet's tail can split."), index).findings[0].section_number == 0


def test_a_headline_counts_where_the_text_leaves_the_news_out(compared):
    found = compared("retelling", title="Varnhagen arrested")
    assert found.findings[0].text == "Varnhagen arrested"


def test_key_sentences_pass_over_menus_and_other_subjects():
    others = " ".join(
        f"The council met for the {n}th time to talk about roads." for n in range(4, 9)
    )
    text = f"Home\nLog in\n\n{others} Ilse Varnhagen asked for darker street lamps."
    assert key_sentences(news("one", text), [NAME], 1) == [
        "Ilse Varnhagen asked for darker street lamps."
    ]
    assert key_sentences(news("one", " ", title="")) == []


def test_an_alias_counts_as_the_name_in_choosing_the_key_sentence():
    lead = "The TSU has called off its yearly count of meteors for lack of money."
    text = f"{lead} Members of a rival union in Tarn counted 310 meteors in March."
    document = news("one", text, title="TSU short of funds")
    assert key_sentences(document, ["Tarn Sky Union", "TSU"], 1) == [lead]
