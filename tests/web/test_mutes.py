"""Muting a site, in Chromium."""

from playwright.sync_api import expect

from tests.support.desks import serving
from tests.support.news import covered, filler
from tests.support.screens import button, entry
from tests.support.streams import ADA, doc

WIRE = " ".join(["Ada Quill", *filler("wire", 60)])


def test_a_muted_site_is_hidden_whatever_its_links_and_the_counts_follow(page, workspace):
    redirected = "https://www.google.com/url?url=https%3A%2F%2Fwww.loud.test%2F2"
    workspace.add(
        [
            ADA,
            doc(1, "Ada Quill sang.", url="https://loud.test:8443/1"),
            doc(2, "A prize went to Ada Quill.", url=redirected),
            doc(3, WIRE, title="A wall", url="https://loud.test/3"),
            doc(4, WIRE, title="A wall", url="https://calm.test/4"),
            doc(5, "Ada Quill retires.", url="https://calm.test/5"),
        ]
    )
    with serving(workspace.path, is_demo=True) as url:
        page.goto(url)
        counts = page.locator("[data-count]")
        expect(counts).to_have_text(["4", "4"])
        entry(page, "2").get_by_text("More", exact=True).click()
        button(entry(page, "2"), "Mute loud.test").click()
        expect(page.locator(".entry")).to_have_count(2)
        expect(entry(page, "4")).to_be_visible()
        expect(counts).to_have_text(["2", "2"])


def test_a_muted_site_does_not_lead_a_story(page, workspace):
    workspace.add(articles := covered("ferry"))
    [story] = workspace.stories.rising()
    lead = next(each for each in articles if each.id == story.lead.document)
    workspace.desk.mute("site", lead.url)
    with serving(workspace.path, is_demo=True) as url:
        page.goto(f"{url}stories")
        shown = page.locator(".story")
        expect(shown).to_contain_text("2 sources")
        for trace in (lead.title, lead.text[:60], story.lead.source):
            expect(shown).not_to_contain_text(trace)
        for each in articles:
            workspace.desk.mute("site", each.url)
        page.reload()
        expect(page.locator("main")).to_contain_text("No story is running")
