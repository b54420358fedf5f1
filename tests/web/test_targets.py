"""Watching, removing and restoring targets, and telling namesakes apart, in Chromium."""

import pytest
from playwright.sync_api import expect

from citeworthy import Judgment, Workspace
from citeworthy.web.filters import PAGE
from tests.support.desks import serving
from tests.support.screens import FLAWS, button
from tests.support.servers import Server
from tests.support.streams import doc
from tests.support.wiki import serve_wiki

TEXTS = [
    "John Smith scored",
    "John Smith spoke",
    "Mercury rose",
    *["Bo Marlin sailed"] * (PAGE + 1),
]


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """One for all the tests, each of which has targets of its own."""
    with Workspace(tmp_path_factory.mktemp("targets") / "w.db") as workspace, Server() as server:
        workspace.add([doc(n, f"{text} {n}") for n, text in enumerate(TEXTS)])
        serve_wiki(server, workspace)
        serve_wiki(server, workspace, {"Berlin": "'''Berlin''' ist eine Stadt."}, "de")
        workspace.profiles.configure(bluesky=server.url)
        server["/xrpc/app.bsky.actor.getProfile"] = {"handle": "mary.example.org"}
        with serving(workspace.path) as url:
            yield workspace, url.rstrip("/")


def type_in(page, url, name, aliases="", description=""):
    page.goto(f"{url}/watching")
    page.get_by_text("Other names, a topic or story").click()
    for field, text in (("name", name), ("aliases", aliases), ("description", description)):
        page.fill(f"#watch [name={field}]", text)


def heading(page):
    return page.get_by_role("heading", level=1)


def take_back(page):
    page.locator(".judged summary").first.click()
    button(page, "Take the judgment back").click()


def test_a_removed_target_comes_back_whole_and_a_namesake_gets_nothing(page, desk):
    workspace, url = desk
    workspace.watch("John Smith", aliases=["Smithy"], description="a footballer")
    workspace.edit("john-smith", name="Jack Smith")
    workspace.profiles.ban("john-smith", "Smith")
    for document in "01":
        workspace.judge("john-smith", document, "vital")
    page.goto(f"{url}/target?id=john-smith")
    button(page, "Stop watching").click()
    expect(page.get_by_role("region", name="Removed")).to_contain_text("2 judgments")

    page.goto(f"{url}/cited")
    expect(page.locator(".judged .byline").first).to_contain_text("removed")
    page.get_by_role("link", name="Jack Smith").first.click()
    expect(button(page, "Restore")).to_be_visible()
    take_back(page)
    expect(page.locator(".judged")).to_have_count(1)

    type_in(page, url, "Jack Smith")
    button(page, "Watch").click()
    expect(page.get_by_role("note")).to_contain_text("You watched this before")
    expect(page.locator(".names")).to_contain_text("Smithy")
    expect(button(page, "Allow Smith")).to_be_visible()
    expect(page.locator(".judged")).to_have_count(1)

    workspace.unwatch("john-smith")
    type_in(page, url, "John Smith", description="a politician")
    button(page, "Watch").click()
    expect(page.get_by_role("region", name="Cited")).to_contain_text("Nothing yet")
    page.goto(f"{url}/watching")
    assert not any(page.evaluate(FLAWS).values())
    button(page, "Restore Jack Smith").click()
    expect(page.get_by_role("region", name="Removed")).to_have_count(0)
    assert len(workspace.judged("john-smith")) == 1


def test_two_of_one_name_are_told_apart(page, desk):
    workspace, url = desk
    workspace.profiles.watch("Mercury (planet)")
    workspace.watch("Mercury", description="The metal")
    labels = ["Mercury (metal)", "Mercury (planet)"]
    for id in ("mercury", "mercury-planet"):
        workspace.judge(id, "2", "vital")
    for path, names in (
        ("/cited", ".judged .of"),
        ("/watching", ".targets-table th a:not(.tag)"),
        ("/publish", "select[name=target] >> nth=0 >> option"),
        ("/target?id=mercury", ".side .targets .name"),
    ):
        page.goto(url + path)
        shown = page.locator(names).filter(has_text="Mercury").all_inner_texts()
        assert sorted(shown) == labels
    expect(heading(page)).to_have_text(labels[0])
    assert all(each.encode() in workspace.publishing.export("markdown").content for each in labels)

    type_in(page, url, "Mercury")
    page.get_by_label("It is not the one of this name").check()
    button(page, "Watch").click()
    expect(heading(page)).to_have_text("Mercury")


def test_the_wikipedia_and_account_buttons_keep_what_was_typed(page, desk):
    workspace, url = desk
    type_in(page, url, "Berlin", "Spree-Athen", "My home town")
    page.fill("[name=language]", "de")
    page.press("[name=language]", "Enter")
    expect(heading(page)).to_have_text("Berlin")
    assert workspace.profiles.show("berlin").origin.language == "de"
    type_in(page, url, "@mary.example.org", "Queen of Science", "My neighbour")
    button(page, "Watch as a social account").click()
    expect(heading(page)).to_have_text("@mary.example.org")
    assert [
        (t.aliases, t.description) for t in map(workspace.target, ("berlin", "mary-example-org"))
    ] == [
        (("Spree-Athen",), "My home town"),
        (("Queen of Science",), "My neighbour"),
    ]


def test_names_outlast_a_ban_and_go_with_a_wrong_article(page, desk):
    workspace, url = desk
    workspace.profiles.watch("Ada Lovelace", aliases=["Childe Harold"], id="poet")
    page.goto(f"{url}/target?id=poet")
    button(page, "Ban Childe Harold").click()
    button(page, "Allow Childe Harold").click()
    expect(button(page, "Ban Childe Harold")).to_be_visible()
    page.get_by_text("Refresh its names from Wikipedia").click()
    page.get_by_label("The article's title or address").fill("Lord Byron")
    button(page, "Look up").click()
    expect(heading(page)).to_have_text("Lord Byron")
    assert workspace.target("poet").aliases[0] == "Childe Harold"
    assert not [name for name in workspace.profiles.show("poet").names if "Ada" in name]


def test_citations_have_a_feed_and_an_emptied_page_gives_way(page, desk):
    workspace, url = desk
    workspace.watch("Bo Marlin")
    workspace.add([Judgment("bo-marlin", str(n), "vital") for n in range(3, len(TEXTS))])
    page.goto(f"{url}/target?id=bo-marlin")
    page.get_by_text("Feed", exact=True).click()
    feed = page.get_by_role("link", name="What you cited").get_attribute("href")
    assert page.request.get(feed).text().count("<entry>") == PAGE + 1
    page.goto(f"{url}/cited?target=bo-marlin")
    page.get_by_role("link", name="Older").click()
    expect(page.locator(".judged")).to_have_count(1)
    take_back(page)
    expect(page.locator(".judged")).to_have_count(PAGE)


def test_a_subject_becomes_a_topic_whose_terms_can_be_banned(page, desk):
    workspace, url = desk
    type_in(page, url, "tide gauges", description="Buoys and sensors.")
    page.press("#watch [name=name]", "Enter")
    button(page, "Watch it as a topic").click()
    expect(page.get_by_role("heading", name="Words and terms")).to_be_visible()
    page.locator(".chip", has_text="buoys").get_by_role("button").click()
    expect(page.locator("dt", has_text="Banned")).to_be_visible()
    assert workspace.profiles.show("tide-gauges").related_terms == ("sensors",)
