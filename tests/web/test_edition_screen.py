"""Preparing an edition at the desk, in a browser."""

from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from citeworthy import Document
from tests.support.desks import serving
from tests.support.forums import thread
from tests.support.news import covered
from tests.support.screens import FLAWS, button
from tests.support.streams import at

NOTE = "Worth <img src=x> a *read*."


@pytest.fixture
def url(workspace):
    workspace.add([*covered("ferry"), *thread("busy", 1, 5), *thread("calm", 10, 1)])
    with serving(workspace.path, is_demo=True) as url:
        yield url


def card(page, document):
    return page.locator(f'.draft[data-document="{document}"]')


def leads(workspace):
    return [item.lead.id for item in workspace.editions.draft().items]


def test_an_edition_is_arranged_downloaded_closed_and_reopened(page, url, workspace):
    page.goto(f"{url}edition")
    button(page, "Keep: About calm").click()
    expect(card(page, "calm/0")).to_contain_text("The words of opener of calm")
    button(page, "Drop: About busy").click()
    page.get_by_text("1 dropped").click()
    button(page, "Put back").click()
    button(page, "Keep: About busy").click()

    # The click comes before the pause after which a note is saved.
    card(page, "busy/0").get_by_label("Your note").fill(NOTE)
    button(card(page, "busy/0"), "Move up").click()
    expect(page.locator("article.draft").first).to_have_attribute("data-document", "busy/0")
    card(page, "calm/0").get_by_label("Section").fill("Briefly")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Briefly")).to_be_visible()
    page.set_viewport_size({"width": 1100, "height": 640})
    expect(page.get_by_role("link", name="To the draft")).to_be_hidden()
    page.set_viewport_size({"width": 360, "height": 640})
    page.reload()
    page.get_by_role("link", name="To the draft").click()
    expect(page.get_by_label("Title")).to_be_in_viewport()
    expect(card(page, "busy/0").get_by_label("Your note")).to_have_value(NOTE)
    assert page.evaluate(FLAWS) == {"markup": 0, "unnamed": 0, "overflow": False}

    page.get_by_label("Download as").select_option("front-page")
    with page.expect_download() as download:
        button(page, "Download").click()
    written = Path(download.value.path()).read_text()
    assert written.index("&lt;img src=x&gt;") < written.index("Briefly")

    button(page, "Close the edition").click()
    expect(page.get_by_label("Closed editions")).to_contain_text("1 passed over")
    assert page.evaluate(FLAWS) == {"markup": 0, "unnamed": 0, "overflow": False}
    assert leads(workspace) == []
    button(page, "Reopen Edition 1").click()
    expect(card(page, "busy/0").get_by_label("Your note")).to_have_value(NOTE)
    assert (leads(workspace), workspace.editions.closed()) == (["busy/0", "calm/0"], [])


def test_a_template_is_checked_replaced_and_restored(page, url, workspace):
    def export():
        return httpx.get(f"{url}api/edition/export").text

    workspace.editions.keep("calm/0")
    page.goto(f"{url}editions")
    source = page.get_by_label("Jinja, for Markdown")
    source.fill("{{ title }}\n{{ headlines }}")
    button(page, "Save").click()
    expect(page.get_by_text("line 2: 'headlines' is undefined")).to_be_visible()
    source.fill("{{ items[0].headline }}")
    button(page, "Save").click()
    expect(page.get_by_text("The template is saved.")).to_be_visible()
    assert export() == "About calm\n"
    button(page, "Use the built-in one").click()
    expect(source).not_to_have_value("{{ items[0].headline }}")
    assert export().startswith("# Edition 1")


def test_two_posts_by_one_author_can_be_told_apart(page, url, workspace):
    posts = [Document(id, at(5), f"{id} came & went.", author="Kim") for id in ("Fog", "Rain")]
    workspace.add(posts)
    workspace.editions.keep("calm/0")
    workspace.editions.edit("calm/0", add=["Fog", "Rain"])
    page.goto(f"{url}edition")
    button(page, "Leave out Kim: “Fog came & went.”").click()
    expect(card(page, "calm/0").locator(".chip", has_text="Kim")).to_have_text(
        ["Kim: “Rain came & went.”×"]
    )
