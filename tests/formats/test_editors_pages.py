import pytest

from citeworthy import InputError
from citeworthy.formats.pages.reading import LARGEST_PAGE, decode_page, normalised, read_page
from tests.support.pages import CITED, MARKDOWN, SOURCES


@pytest.mark.parametrize("markup", SOURCES)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_every_markup_gives_the_same_page(markup, saved):
    text = saved(SOURCES[markup])
    page, source = read_page(markup, text), normalised(text)
    assert [(s.title, s.is_appendix) for s in page.sections] == [
        ("", False),
        ("Work", False),
        ("Honours", False),
        ("References", True),
    ]
    assert [
        (s.section, s.text, s.has_reference, s.needs_citation) for s in page.sentences[1:6]
    ] == [
        (0, "She built the Tarn survey of faint comets.", False, False),
        (1, "Varnhagen moved to Tarn as a technician in 1994.", False, False),
        (1, "She opened the second dome in 2019.", True, False),
        (1, "The observatory runs 14 telescopes on the ridge.", False, False),
        (2, "She was given the Kepler Cup in 2016.", False, True),
    ]
    assert page.references == (CITED,)
    assert page.description.startswith("Ilse Varnhagen is an astronomer")
    assert source[: page.sentences[2].slot[0]].endswith("in 1994.")
    assert "citation needed" in source[slice(*page.sentences[5].slot)]
    assert source[: page.sections[1].end].removesuffix("</p>").endswith("on the ridge.")


def test_front_matter_gives_the_title_and_names_but_not_former_paths():
    page = read_page("markdown", MARKDOWN)
    assert (page.title, page.aliases) == ("Ilse Varnhagen", ("I. M. Varnhagen",))


def test_footnotes_count_and_a_site_generators_markup_is_no_text():
    text = "A [lens][topic lens] cracked.[^1] It was {% x %}mended.\n\n[^1]: https://a.example/b\n"
    page = read_page("markdown", text)
    assert [(s.text, s.has_reference) for s in page.sentences] == [
        ("A lens cracked.", True),
        ("It was mended.", False),
    ]
    assert page.references == ("https://a.example/b",)


@pytest.mark.parametrize("markup", SOURCES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_markup_is_told_without_an_ending(markup, encoding):
    assert decode_page("page.txt", SOURCES[markup].encode(encoding)) == (markup, SOURCES[markup])


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"%PDF-1.7", "not Markdown"), (b"caf\xe9", "UTF-8"), (b"a" * (LARGEST_PAGE + 1), "limit")],
    ids=["pdf", "latin-1", "huge"],
)
def test_other_files_are_refused_with_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        decode_page("page.md", data)
