"""Judging and undoing, alone, in Chromium."""

import pytest
from playwright.sync_api import expect

from citeworthy import Target
from tests.support.desks import serving
from tests.support.screens import button, entry, grades, listed, until
from tests.support.streams import ADA, doc


@pytest.fixture
def url(workspace):
    workspace.add([ADA, *(doc(n, f"Ada Quill spoke {n}") for n in range(9))])
    with serving(workspace.path, is_demo=True) as url:
        yield url


def choose(page, name):
    page.locator(".judged summary").click()
    button(page, name).click()


def test_the_mouse_undoes_every_step_and_a_failed_undo_changes_nothing(page, url, workspace):
    page.goto(url)
    first, second, third = listed(page)[:3]
    for document in (first, second, third):
        button(entry(page, document), "Cite").click()
    button(page, "Undo").click()
    button(page, "Undo").click()
    until(page, lambda: grades(workspace) == {first: "vital"} and len(listed(page)) == 8)

    page.route("**/api/judgments?*", lambda route: route.fulfill(status=503, body="it is locked"))
    button(page, "Undo").click()
    expect(page.get_by_role("status")).to_have_text("Not undone: it is locked")
    assert first not in listed(page) and grades(workspace) == {first: "vital"}
    page.unroute_all()
    button(page, "Undo").click()
    expect(page.get_by_role("status")).to_have_text("Undone.")
    assert first in listed(page) and grades(workspace) == {}
    expect(button(page, "Undo")).to_be_disabled()


def test_taking_back_a_regraded_entry_and_undoing_that(page, url, workspace):
    workspace.judge("ada", "1", "useful")
    page.goto(url + "cited")
    choose(page, "Change to Cite")
    expect(page.locator(".judged .verdict")).to_have_text("Cited")
    choose(page, "Take the judgment back")
    expect(page.locator('[data-count=""]')).to_have_text("9")
    expect(page.get_by_role("status")).to_have_text("Taken back. It is unjudged again.")
    assert grades(workspace) == {}
    for verdict, grade in (("Cited", "vital"), ("Useful", "useful")):
        page.keyboard.press("z")
        expect(page.locator(".judged .verdict")).to_have_text(verdict)
        assert grades(workspace) == {"1": grade}
    page.keyboard.press("z")
    expect(page.get_by_role("status")).to_contain_text("Nothing to undo")


def test_keys_judge_only_an_entry_that_can_be_seen(page, url, workspace):
    page.goto(url)
    first = listed(page)[0]
    # A key that comes before the page has heard of the scrolling.
    press = "document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'c', bubbles: true}))"
    page.evaluate(f"scrollTo(0, 10000); {press}")
    expect(page.get_by_role("status")).to_contain_text("off screen")
    page.mouse.move(600, 300)
    page.mouse.wheel(0, -10000)
    expect(page.locator(".current")).to_have_attribute("data-document", first)
    page.mouse.wheel(0, 700)
    expect(page.locator(".current")).not_to_have_attribute("data-document", first)
    expect(page.locator(".current")).to_be_in_viewport(ratio=1)
    seen = page.locator(".current").get_attribute("data-document")
    page.keyboard.press("s")
    until(page, lambda: grades(workspace))
    assert grades(workspace) == {seen: "neutral"}


def test_a_story_and_the_sidebar_keep_up(page, url, workspace):
    posts = [doc(n, f"The ferry is late {n}", story="ferry") for n in (20, 21)]
    workspace.add([Target("ferry", "story", "Ferry strike"), *posts])
    page.goto(url + "target?id=ferry")
    cited, count = page.get_by_role("region", name="Cited"), page.locator('[data-count="ferry"]')
    button(entry(page, 20), "Cite").click()
    expect(cited).to_contain_text("late 20")
    expect(count).to_have_text("1")
    expect(entry(page, 21)).to_be_focused()
    page.keyboard.press("z")
    expect(cited).not_to_contain_text("late 20")
    expect(entry(page, 20)).to_be_focused()
    expect(count).to_have_text("2")

    page.goto(url + "sources")
    workspace.add([doc(30, "Ada Quill left")])
    until(page, lambda: page.locator('[data-count="ada"]').inner_text() == "10")
