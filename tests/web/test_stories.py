"""Paging through stories and correcting them, in Chromium."""

import pytest
from playwright.sync_api import expect

from citeworthy import Workspace
from tests.support.desks import serving
from tests.support.news import covered
from tests.support.screens import FLAWS, button

OTHERS = 12


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("stories") / "w.db") as workspace:
        events = ["ferry", "comet", "strike", *(f"event{n}" for n in range(OTHERS))]
        workspace.add(covered("bygone", -500))
        workspace.add([each for hour, event in enumerate(events) for each in covered(event, hour)])
        with serving(workspace.path) as url:
            yield workspace, url.rstrip("/")


def story_on(workspace, word):
    [id] = [each.id for each in workspace.targets() if each.name.startswith(word)]
    return id


def test_every_story_can_be_reached(page, desk):
    workspace, url = desk
    page.goto(f"{url}/stories")
    seen = page.locator(".story h2").all_inner_texts()
    for link, said in (("Next", "14 to 15 of 15"), ("Closed 1", "Closed")):
        page.get_by_role("link", name=link).click()
        expect(page.locator("nav.more" if link == "Next" else ".pulse")).to_contain_text(said)
        seen += page.locator(".story h2").all_inner_texts()
    assert sorted(seen) == sorted(each.name for each in workspace.targets())


def test_a_story_is_merged_split_removed_and_restored(page, desk):
    workspace, url = desk
    ferry, comet = story_on(workspace, "ferry"), story_on(workspace, "comet")
    more = page.locator(".coverage li")
    page.goto(f"{url}/target?id={ferry}")
    page.get_by_text("Merge it with another").click()
    page.get_by_label("The other story").select_option(comet)
    button(page, "Merge").click()
    expect(more).to_have_count(5)
    page.goto(f"{url}/target?id={comet}")
    expect(page).to_have_url(f"{url}/target?id={ferry}")

    page.get_by_text("Split off").click()
    assert not any(page.evaluate(FLAWS).values())
    button(page, "Make them a story of their own").click()
    expect(page.get_by_role("alert")).to_contain_text("Choose the articles")
    for box in page.get_by_role("checkbox", name="comet").all():
        box.check()
    button(page, "Make them a story of their own").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("comet")
    expect(more).to_have_count(2)

    button(page, "Remove this story").click()
    expect(page.locator("nav.more")).to_contain_text("of 14")
    page.goto(f"{url}/watching")
    page.get_by_role("button", name="Restore comet").click()
    expect(page.get_by_role("region", name="Removed")).to_have_count(0)
    assert workspace.stories.get(story_on(workspace, "comet")).sources == 3


def test_a_story_watched_by_name_takes_the_place_of_the_formed_one(page, desk):
    workspace, url = desk
    before = workspace.stories.count()
    page.goto(f"{url}/watching")
    page.get_by_text("Other names, a topic or story").click()
    page.fill("#watch [name=name]", "Morvane bakers' strike")
    page.get_by_label("A story: an event").check()
    button(page, "Watch").click()
    expect(page.locator(".top .byline")).to_contain_text("3 sources")
    assert workspace.stories.count() == before
