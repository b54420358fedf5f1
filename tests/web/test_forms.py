"""Settings, digests and downloads, and what all forms share, in Chromium."""

import pytest
from playwright.sync_api import expect

from citeworthy import Judgment
from tests.support.desks import serving
from tests.support.screens import FLAWS, button
from tests.support.servers import Answer, Server
from tests.support.streams import ADA, at, doc


@pytest.fixture
def url(workspace):
    workspace.add([ADA, doc(1, "Ada Quill spoke.", title="A speech", url="https://a.test/1")])
    with serving(workspace.path) as url:
        yield url


def test_settings_are_saved_and_neighbours_keep_their_text(page, url, workspace):
    page.goto(f"{url}watching")
    page.locator("#watch [name=name]").fill("London")
    page.locator("#watch-options summary").click()
    page.get_by_role("button", name="from Wikipedia").click()
    expect(page.locator("#watch .outcome")).to_contain_text("as the contact")
    expect(page.locator("#watch .outcome")).not_to_contain_text("--")

    page.get_by_role("link", name="Settings").click()
    wiki, languages = page.locator("#services"), page.locator("#languages")
    wiki.get_by_label("Your email").fill("me@example.org")
    wiki.get_by_label("The wiki's API").fill("http://127.0.0.1:9/api.php")
    languages.get_by_label("Other languages").fill("de, Russian")
    button(languages, "Save").click()
    expect(languages).to_contain_text("'Russian' is not a language code")
    languages.get_by_label("Other languages").fill("de,ru")
    button(languages, "Save").click()
    expect(languages.get_by_label("Other languages")).to_have_value("de, ru")
    button(wiki, "Save").click()
    expect(wiki.get_by_label("Your email")).to_have_attribute("value", "me@example.org")
    assert workspace.profiles.configure().wikipedia == "http://127.0.0.1:9/api.php"
    assert workspace.configure().reading_languages == ("de", "ru")
    page.set_viewport_size({"width": 360, "height": 640})
    assert not any(page.evaluate(FLAWS).values())


def test_a_bad_preview_or_year_is_told_in_place(page, url):
    page.goto(f"{url}target?id=ada")
    description = page.locator("#edit [name=description]")
    description.evaluate("field => { field.value = 'Half a thought' }")
    preview = page.locator('form[action$="#names"]')
    preview.locator("[name=name]").fill("Quill AND (harbour")
    button(preview, "Preview").click()
    expect(preview.locator(".error")).to_be_visible()
    preview.locator("[name=name]").fill("Quill")
    button(preview, "Preview").click()
    expect(page).to_have_url(f"{url}target?id=ada&name=Quill#names")
    expect(description).to_have_value("Half a thought")

    page.goto(url)
    page.get_by_text("Filter", exact=True).click()
    page.get_by_label("From", exact=True).fill("0024-01-01")
    button(page, "Apply").click()
    expect(page.locator("[name=since]:invalid")).to_be_focused()
    expect(page.locator(".entry")).to_have_count(1)


def test_digests_and_downloads(page, url, workspace):
    page.goto(f"{url}cited")
    page.get_by_text("Download", exact=True).click()
    page.get_by_role("link", name="Markdown").click()
    expect(page.locator("#toast")).to_contain_text("nothing to download: nothing is cited")
    page.goto(f"{url}publish")
    button(page, "Download").click()
    expect(page.get_by_role("alert")).to_contain_text("nothing to download")
    workspace.add([Judgment("ada", "1", "vital", at(2))])
    with page.expect_download() as download:
        button(page, "Download").click()
    assert download.value.suggested_filename == "cited.md"
    assert "A speech" in download.value.path().read_text()

    form, rows = page.locator("#add-digest"), page.locator("#scheduled > li")
    file = {"name": "issue.md", "mimeType": "text/plain", "buffer": b"Text"}
    page.locator("#learn-form [type=file]").set_input_files(file)
    with Server() as hook:
        hook["*"] = Answer(status=404)
        form.get_by_label("To a mail").fill("me@example.org")
        button(form, "Schedule").click()
        expect(form).to_contain_text("No mail server is set")
        expect(form).not_to_contain_text("--smtp")
        form.get_by_label("To a mail").fill(f"{hook.url}/weekly")
        form.get_by_label("What").select_option("cited")
        form.get_by_label("Target").select_option("ada")
        form.get_by_label("How often").select_option("friday")
        button(form, "Schedule").click()
        expect(rows).to_contain_text("Cited for Ada Quillevery Friday at 08:00")

        form.get_by_label("To a mail").fill(f"{hook.url}/hourly")
        form.get_by_label("How often").select_option("hourly")
        button(rows, "Send now").click()
        expect(rows).to_contain_text("answered 404")
        button(rows, "Remove").click()
        expect(rows).to_have_count(0)
        expect(form.locator("[name=at]")).to_be_hidden()
        button(form, "Schedule").click()
        expect(rows).to_contain_text("hourly")
    assert page.locator("#learn-form [type=file]").input_value().endswith("issue.md")
