"""The desk behind nginx with TLS, configured by the text of the manual."""

import re
import ssl
from contextlib import ExitStack
from urllib.parse import urlsplit

import httpx
import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.integration.headlines import TITLES
from tests.integration.programs import PATIENCE, program, server
from tests.support import ROOT
from tests.support.desks import serving

PASSWORD = "only for these tests"
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log stderr notice;
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; scgi_temp_path scgi; uwsgi_temp_path uwsgi;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate {certificate.public}; ssl_certificate_key {certificate.key};
        {location}
    }}
}}
"""


def documented_location():
    manual = "".join(page.read_text("utf-8") for page in sorted((ROOT / "docs").rglob("*.md")))
    return re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]


@pytest.fixture
def browser(cited, certificate, tmp_path):
    """A client whose base address is the desk's public one."""
    nginx, file = program("nginx"), tmp_path / "nginx.conf"
    with ExitStack() as stack:

        def command(port):
            url = f"https://127.0.0.1:{port}/desk"
            desk = urlsplit(stack.enter_context(serving(cited.path, url=url, password=PASSWORD)))
            location, changes = re.subn(r"127\.0\.0\.1:8642", desk.netloc, documented_location())
            assert changes == 1
            file.write_text(
                CONFIGURATION.format(port=port, certificate=certificate, location=location)
            )
            return [nginx, "-e", "stderr", "-p", tmp_path, "-c", file]

        port = stack.enter_context(server(command, tmp_path / "nginx.log", "event method"))
        yield stack.enter_context(
            httpx.Client(
                base_url=f"https://127.0.0.1:{port}/desk/",
                auth=("anyone", PASSWORD),
                verify=ssl.create_default_context(cafile=certificate.public),
                timeout=PATIENCE,
                follow_redirects=True,
            )
        )


def addresses(page, selector, attribute):
    found = LexborHTMLParser(page.text).css(selector)
    return {page.url.join(each.attributes[attribute]) for each in found}


def test_pages_their_files_and_the_feed_are_served_under_the_public_address(browser):
    assert browser.get("", auth=None).status_code == 401
    page = browser.get(str(browser.base_url).rstrip("/")).raise_for_status()
    files = addresses(page, "link[href]", "href") | addresses(page, "script[src]", "src")
    links = addresses(page, "nav a[href]", "href")
    assert len(files) > 2 and len(links) > 2
    for address in files | links:
        assert str(address).startswith(str(browser.base_url))
        browser.get(address).raise_for_status()
    [feed] = addresses(page, "link[type='application/atom+xml']", "href")
    cited = browser.get(feed.copy_set_param("which", "cited"), auth=None).raise_for_status()
    assert cited.text.count("<entry>") == len(TITLES)
    assert browser.get("", params={"key": feed.params["key"]}, auth=None).status_code == 401


def test_changes_pass_from_the_desks_own_pages_alone(browser, cited):
    own = {"Origin": str(browser.base_url.join("/")).rstrip("/")}
    judgment = {"target": "ada", "document": "0", "grade": "neutral"}
    foreign = browser.post("api/judgments", json=judgment, headers={"Origin": "https://b.example"})
    assert foreign.status_code == 403
    browser.post("api/judgments", json=judgment, headers=own).raise_for_status()
    assert [each.document.id for each in cited.judged(grades=["neutral"])] == ["0"]
    # Above nginx's default limit of 1 MB.
    opml = f"<opml><body>{' ' * 2_000_000}</body></opml>"
    assert browser.post("api/sources/opml", content=opml, headers=own).json() == []
