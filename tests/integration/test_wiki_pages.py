from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from tests.integration.headlines import TITLES
from tests.support.pages import NAME, TEXTS, WIKITEXT, news


def test_from_a_category_to_a_saved_edit(workspace, mediawiki):
    mediawiki.load({NAME: WIKITEXT})
    address = f"{mediawiki.url}/index.php"
    [found] = workspace.pages.add_site(f"{address}?title=Category:Astronomers").pages
    assert (found.name, found.description[:31]) == (NAME, "Ilse Varnhagen is an astronomer")
    listed = workspace.pages.add_site(mediawiki.api, titles=[NAME, "Nobody"], preview=True)
    assert len(listed.pages) == 1 and "no page" in listed.left_out["Nobody"]
    assert workspace.pages.read(f"{address}/Ilse_Varnhagen").fetched.version.markup == "wikitext"

    workspace.add(map(news, TEXTS))
    assert not workspace.pages.refresh().changed
    text = workspace.pages.patch(found.id, ["all"]).text
    rendered = mediawiki.render(text + "<references />")
    assert not rendered.css(".error") and len(rendered.css("ol.references li")) == 4
    mediawiki.edit(NAME, text)
    assert workspace.pages.refresh().cited == 3
    assert [entry.document.id for entry in workspace.inbox()] == ["mirror"]


def test_each_edit_becomes_a_version_with_the_wikis_own_date(workspace, mediawiki):
    first, second = "Skarn is a harbour.", "Skarn is a harbour with a lighthouse."
    mediawiki.load({"Skarn": {"2020-01-01T00:00:00Z": first}})
    workspace.watch("Skarn", id="skarn")
    workspace.pages.set("skarn", f"{mediawiki.api}?titles=Skarn")
    mediawiki.edit("Skarn", second)
    assert [workspace.pages.refresh().changed for _ in range(2)] == [["skarn"], []]
    before = workspace.pages.version("skarn", datetime(2021, 1, 1, tzinfo=UTC))
    assert (before.text, before.time.year) == (first, 2020)
    assert workspace.pages.version("skarn").text == second


@pytest.mark.parametrize("title", TITLES)
def test_no_markup_escapes_from_a_title_in_a_patch(workspace, mediawiki, title):
    workspace.watch(NAME, id="ilse")
    workspace.pages.set_content("ilse", "page.wiki", WIKITEXT.encode())
    workspace.add(replace(news(id), title=title) for id in TEXTS)
    patched = workspace.pages.patch("ilse", ["all"]).text
    before, after = (mediawiki.render(f"{text}<references />") for text in (WIKITEXT, patched))
    assert title in [each.text() for each in after.css("ol.references .title")]
    for selector in ("h2", "b", "i", ".error", "ol.references"):
        assert len(after.css(selector)) == len(before.css(selector)), selector
    old, new = ({a.text() for a in page.css("a:not(.external, sup a)")} for page in (before, after))
    assert old ^ new == {"Template:Citation needed"}
