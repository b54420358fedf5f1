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
