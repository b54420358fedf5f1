import pytest

from citeworthy import InputError
from citeworthy.formats.front_matter import split_front_matter
from citeworthy.formats.readers.markup import html_blocks, plain


@pytest.mark.parametrize(
    ("header", "title"),
    [
        ("---\nTitle: Learning C# today\n---", "Learning C# today"),
        ("---\r\ntitle: >-\r\n  Two\r\n  lines\r\n---\r", "Two lines"),
        ("---\n# A comment\ntitle: 1984\n...", "1984"),
        ('+++\ntitle = "Tides"\n+++', "Tides"),
    ],
)
def test_front_matter(header, title):
    assert split_front_matter(f"{header}\nText") == ({"title": title}, "Text")


def test_a_rule_is_no_front_matter_and_a_bad_header_names_its_line():
    assert split_front_matter("---\nSome words\n---\n") == ({}, "---\nSome words\n---\n")
    with pytest.raises(InputError, match="line 3: the front matter is not YAML"):
        split_front_matter("---\na: b\ntitle: One: two\n---\n")


def test_blocks_have_headings_lists_and_the_places_of_links():
    html = """<h2>The <i>quay</i></h2><script>x</script>
    <ul><li>See <a href="/map"> the  map</a>, <b>now</b><ul><li><b>Deep</b>:</ul></ul>"""
    heading, item, inner = html_blocks(html, "https://a.test")
    assert (heading.text, heading.heading, item.heading) == ("The quay", 2, 0)
    [(url, start, end)] = item.anchors
    assert (url, item.text[start:end], item.bold) == ("https://a.test/map", "the map", False)
    assert (inner.within["li"], inner.bold) == (2, True)


def test_plain_text_keeps_lines_and_paragraphs():
    html = "a <br> b<br><br><br>c<p>d</p><div>e</div><div><br></div><div>f</div><pre>g\n h</pre>"
    assert plain(html).text == "a\nb\n\nc\n\nd\n\ne\n\nf\n\ng\nh"
