"""Adding and minding sources, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from citeworthy import InputError
from tests.support.desks import serving
from tests.support.screens import FLAWS, button
from tests.support.servers import Answer, Server
from tests.support.streams import ADA

HOME = '<html><link rel="alternate" type="application/rss+xml" href="/news.xml"></html>'
FEED = f"""<rss version="2.0"><channel><title>Quay News</title><item><title>Ada Quill spoke</title>
<guid>1</guid><description>{"Ada Quill spoke at the harbour. " * 40}</description></item>
</channel></rss>"""


@pytest.fixture
def site():
    with Server() as server:
        server["/"], server["/news.xml"] = HOME, FEED
        yield server


def follow(page, address):
    page.get_by_label("A site or feed").fill(address)
    button(page, "Follow").click()
    return page.locator("#add-source .outcome")


def opml(*outlines):
    listed = "".join(f"<outline {each}/>" for each in outlines)
    return f"<opml><body>{listed}</body></opml>".encode()


def test_a_site_that_is_down_is_shown_so_and_tried_again(page, workspace, site):
    site["/"] = Answer(status=503)
    with serving(workspace.path) as url:
        page.goto(url)
        page.locator("#watch [name=name]").fill("Ada Quill")
        expect(follow(page, site.url)).to_contain_text("could not be read: 127.0.0.1 answered 503")
        expect(page.locator(".steps .done")).to_have_count(0)
        page.get_by_label("A site or feed").fill("half.example")
        button(page, "Watch").click()
        expect(page.locator(".steps .done")).to_have_count(1)
        expect(page.get_by_label("A site or feed")).to_have_value("half.example")

        page.get_by_role("link", name="See why").click()
        site["/"], row = HOME, page.locator("#followed-sources > li")
        button(page, "Try 127.0.0.1 now").click()
        expect(row).to_contain_text("Quay News Working")
        row.get_by_text("Rename").click()
        row.get_by_label("Its name").fill("The <b>Quay</b>")
        page.set_viewport_size({"width": 360, "height": 640})
        assert not any(page.evaluate(FLAWS).values())
        button(row, "Save").click()
        expect(row).to_contain_text("The <b>Quay</b> Working")
        expect(row).to_contain_text("1 document, 1 matched, 0 cited")
        assert page.inner_text("main").count("%") == 1

        outcome = follow(page, site.url.replace("http", "https") + "/other")
        expect(outcome).to_contain_text("it does not take a secure connection at this address.")
        for service in ("mastodon", "x"):
            expect(follow(page, service)).to_contain_text(f"{service} ", ignore_case=True)
            expect(outcome).not_to_contain_text("--")
        page.goto(f"{url}start")
        expect(page.locator(".steps .done")).to_have_count(2)


def test_an_opml_file_tells_what_it_added(page, workspace, site):
    workspace.add([ADA])
    with serving(workspace.path) as url:
        page.goto(f"{url}sources")

        def upload(*outlines):
            file = {"name": "feeds.opml", "mimeType": "text/xml", "buffer": opml(*outlines)}
            page.get_by_label("as an OPML file").set_input_files(file)
            button(page, "Follow them").click()
            return page.locator("#add-opml .outcome")

        home, bad = f'text="Quay" htmlUrl="{site.url}"', 'text="Old" xmlUrl="htp://me:pw@old.test"'
        outcome = upload(home, bad, 'text="Blank" type="rss" xmlUrl=""')
        expect(outcome).to_contain_text("Added 1 source.")
        expect(outcome.locator("li")).to_have_text(
            [re.compile("^Old: 'old.test/…' does not begin with http"), "Blank: it has no address"]
        )
        expect(page.locator("#followed-sources > li")).to_contain_text("Quay Working")
        expect(page.locator("#followed-sources > li")).to_contain_text("/news.xml")
        expect(upload(home)).to_have_text(
            "No source was added. 1 of those listed was followed already."
        )


@pytest.mark.parametrize("again", ["", "/news.xml"])
def test_a_site_added_while_down_is_not_followed_twice(workspace, site, again):
    site["/"] = Answer(status=503), HOME
    workspace.sources.add(site.url)
    workspace.sources.add(site.url + again)
    workspace.sources.follow(once=True)
    [status] = workspace.sources.list()
    assert (status.source.name, status.state, status.documents) == ("Quay News", "ok", 1)


def test_a_followed_site_is_known_while_it_is_down(workspace, site):
    site["/"] = HOME, Answer(status=503)
    workspace.sources.add(site.url)
    with pytest.raises(InputError, match="Quay News is followed already"):
        workspace.sources.add(site.url)


def test_try_now_respects_a_host_that_asked_for_rest(workspace, site):
    site["/"] = Answer(status=429, headers={"Retry-After": "600"})
    source = workspace.sources.add(site.url)
    with pytest.raises(InputError, match="asked not to be read for 10 more minutes"):
        workspace.sources.try_now(source.id)


def test_a_found_list_leads_no_search_into_the_local_network(workspace, site):
    workspace.sources.import_opml(opml(f'htmlUrl="{site.url}"'), by_hand=False)
    workspace.sources.follow(once=True)
    assert "private or local" in workspace.sources.list()[0].error
    assert site.requests == []
