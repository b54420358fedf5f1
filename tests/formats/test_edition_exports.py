import email
import email.policy
from datetime import date
from xml.etree import ElementTree

import mwparserfromhell
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from markdown_it import MarkdownIt

from citeworthy import Document, InputError
from citeworthy.formats.exports.citations import cite
from citeworthy.formats.exports.editions import EDITION_FORMATS, Issue, IssueItem, write_edition
from tests.support.streams import START

SIGNS = [
    "<script>",
    "</blockquote>",
    "[x](javascript:1)",
    "{{t}}",
    "{% raw %}",
    "[[P]]",
    "\n# ",
    "''",
]
SIGNS += [
    "*",
    "`",
    "&amp;",
    '"',
    "\r\nBcc: a@example.org",
    "]]>",
    "\x00",
    "<ref>",
    "==",
    "|",
    "!",
    " ",
]


def written(format, text="Plain", template=None):
    said = f"a{text}z"
    source = cite(Document("1", START, "", said, "https://example.org/a_(b)", said), said + ".")
    item = IssueItem(said, said, said, source, [source], [source])
    issue = Issue(said, said, 1, date(2024, 1, 1), START, [item], "dmy")
    return write_edition(issue, EDITION_FORMATS[format], {format: template} if template else {})


def tags(page):
    return [(each.tag, each.get("href")) for each in html.fromstring(page).iter()]


def wiki_markup(content):
    code = mwparserfromhell.parse(content.decode())
    return [type(n) for n in code.filter() if type(n).__name__ not in ("Text", "HTMLEntity")]


STRUCTURES = {
    "markdown": lambda content: tags(MarkdownIt().render(content.decode())),
    "html": tags,
    "front-page": tags,
    "wikitext": wiki_markup,
    "atom": lambda content: [each.tag for each in ElementTree.fromstring(content).iter()],
    "mail": lambda content: email.message_from_bytes(content).keys(),
}


@settings(max_examples=12)
@given(st.lists(st.sampled_from(SIGNS), min_size=3, max_size=8).map("".join))
def test_text_never_becomes_markup(text):
    for format, structure in STRUCTURES.items():
        assert structure(written(format, text)) == structure(written(format)), format


def test_a_mail_has_both_texts():
    message = email.message_from_bytes(written("mail", "é"), policy=email.policy.default)
    assert message["Subject"] == "aéz"
    assert ["“aéz.”" in part.get_content() for part in message.iter_parts()] == [True, True]


@pytest.mark.parametrize(
    "expression", ["title", "title|safe", "title|e", "'' ~ title", "[title]|join"]
)
def test_no_template_can_let_markup_through(expression):
    assert written("html", "<b>", f"{{{{ {expression} }}}}") == b"a&lt;b&gt;z\n"


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("\n{% for %}", "line 2"),
        ("\n\n{{ nothing }}", "line 3: 'nothing' is undefined"),
        ("{{ title.__class__ }}", "unsafe"),
        ("{{ title.unescape() }}", "unsafe"),
        ("{% include 'other.jinja' %}", "other.jinja"),
        ("{{ 'x' * 10 ** 10 }}", "too large"),
    ],
)
def test_a_faulty_template_is_told_with_its_cause(template, cause):
    with pytest.raises(InputError, match=cause):
        written("html", template=template)
