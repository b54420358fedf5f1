"""Importing at the desk and through the API."""

import io
import os
import zipfile
from datetime import UTC, datetime
from http.client import HTTPConnection
from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from citeworthy.web.guard import LARGEST_IMPORT, LARGEST_UPLOAD
from citeworthy.web.imports import Imports
from tests.support.desks import serving
from tests.support.screens import FLAWS, button, grades
from tests.support.servers import wait_until


@pytest.fixture
def url(workspace):
    with serving(workspace.path, is_demo=True) as url:
        yield url


def choose(page, **files):
    chosen = [
        {"name": name.replace("_", "."), "mimeType": "text/plain", "buffer": content}
        for name, content in files.items()
    ]
    page.get_by_label("Files", exact=True).set_input_files(chosen)
    button(page, "Import").click()
    job = page.locator("#imports .items > li").first
    expect(job).to_contain_text(chosen[0]["name"])
    return job


def imported(url, content, **query):
    started = httpx.post(f"{url}api/imports", params=query, content=content)
    assert started.status_code == 200, started.text

    def finished():
        job = httpx.get(f"{url}api/imports").json()[0]
        return job["state"] in ("done", "failed") and job

    return wait_until(finished)


def test_an_archive_and_its_judgments_go_in_with_a_report(page, url, workspace):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as packed:
        packed.writestr("targets.csv", "id,name\nada,Ada Quill")
        packed.writestr("news.csv", "id,time,text\n1,2024-01-01,Ada Quill spoke\n2,<img>,Bad")
    page.goto(f"{url}import")
    judged = b"target,document,grade\nada,1,vital"
    job = choose(page, saved_zip=archive.getvalue(), judged_csv=judged)
    expect(job).to_contain_text("Imported 1 document, 1 target and 1 judgment.")
    expect(job).to_contain_text("saved.zip/news.csv, line 3: cannot read the time '<img>'")
    expect(page.locator(".side")).to_contain_text("Ada Quill")
    assert grades(workspace) == {"1": "vital"}

    posts = b"id,time,Said\n7,01/02/2024,Ada Quill left"
    job = choose(page, posts_csv=posts)
    expect(job).to_contain_text("no column is headed 'text'")
    expect(job).not_to_contain_text("--column")
    page.get_by_text("Dates, columns and posts").click()
    page.get_by_label("Dates such as").select_option("day-first")
    page.get_by_label("Columns with other headings").fill("text=Said")
    expect(choose(page, again_csv=posts)).to_contain_text("Imported 1 document")
    assert workspace.document("7").time == datetime(2024, 2, 1, tzinfo=UTC)
    page.set_viewport_size({"width": 360, "height": 640})
    assert not any(page.evaluate(FLAWS).values())
    assert not list(workspace.path.parent.glob("*upload*"))


def test_a_file_of_the_same_name_is_the_same_origin(url, workspace):
    def listed(description):
        return f"name,description\nMercury,{description}".encode()

    imported(url, listed("the innermost planet"), name="targets.csv")
    assert imported(url, listed("the innermost planet"), name="targets.csv")["report"]["unchanged"]
    imported(url, listed("a small rocky world"), name="targets.csv")
    assert [each.description for each in workspace.targets()] == ["a small rocky world"]
    imported(url, listed("liquid metal"), name="../elements.csv")
    assert len(workspace.targets()) == 2


def test_an_undated_page_is_dated_by_its_file(url, workspace):
    page = f'<html><link rel="canonical" href="https://a.test/1"><p>{"Ada Quill spoke. " * 30}'
    job = imported(url, page.encode(), name="saved.html", modified=1_700_000_000)
    assert job["read"] == 1
    assert workspace.document("https://a.test/1").time.timestamp() == 1_700_000_000


def test_an_upload_that_a_killed_desk_left_is_cleared(workspace):
    old, recent = (workspace.path.with_name(f".workspace.db-upload-{n}") for n in "ab")
    for folder in (old, recent):
        folder.mkdir()
    os.utime(old, (0, 0))
    Imports(workspace.path)
    assert (old.exists(), recent.exists()) == (False, True)


def test_the_limits_of_an_upload(url, workspace):
    def answer(length, query):
        connection = HTTPConnection(urlsplit(url).netloc)
        connection.request("POST", f"/api/imports?{query}", headers={"Content-Length": str(length)})
        response = connection.getresponse()
        try:
            return response.status, response.read().decode()
        finally:
            connection.close()

    assert answer(LARGEST_IMPORT + 1, "name=a") == (413, "A file may be 2,000 MB at most.")
    status, text = answer(LARGEST_UPLOAD + 1, "name=a&name=b&size=1&size=2")
    assert status == 400
    assert "add up" in text
    # No body is sent, so only an answer that does not wait for it can come.
    assert answer(LARGEST_UPLOAD, "name=a&column=nonsense")[0] == 400
    assert httpx.get(f"{url}api/imports").json() == []
