import re
import socket
import subprocess
import sys
from urllib.parse import urlsplit
from xml.etree import ElementTree

import httpx
import pytest
from selectolax.lexbor import LexborHTMLParser
from typer.testing import CliRunner

from citeworthy import InputError, Workspace
from citeworthy.cli import app
from citeworthy.formats.exports import FORMATS
from citeworthy.sample.demo import load_demo
from citeworthy.web.access import Access
from tests.support.desks import serving
from tests.support.servers import Server, wait_until
from tests.support.streams import ADA, doc

PASSWORD = "tide and tïme"
PAGES = [
    *("", "start", "stories", "cited", "cited?show=all&skip=1", "watching", "sources"),
    *("publish", "quality", "api"),
]


def client(url, **options):
    return httpx.Client(base_url=url, trust_env=False, timeout=60, **options)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "demo.db"
    with Workspace(path) as workspace:
        load_demo(workspace)
    with serving(path, is_demo=True) as url, client(url) as opened:
        yield opened


def test_the_demo_command_serves_the_sample_and_tidies_up(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = [sys.executable, "-m", "citeworthy", "demo", "--port", "0", "--no-open"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "fictional" in process.stdout.readline()
            with client(re.search(r"http\S+", process.stdout.readline())[0]) as desk:
                assert "named in the headline" in desk.get("").text
        finally:
            process.terminate()
    assert (process.returncode, list(tmp_path.iterdir())) == (0, [])


def test_serve_says_why_it_cannot_start(monkeypatch):
    monkeypatch.delenv("CITEWORTHY_PASSWORD", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, message in [
            (f"--port {taken.getsockname()[1]}", "another --port"),
            ("--host 0.0.0.0", "needs a password"),
            ("--url https://desk.example", "needs a password"),
            ("--url desk.example", "must be like"),
        ]:
            result = CliRunner().invoke(app, ["serve", "--no-open", *arguments.split()])
            assert message in str(result.exception)
    with pytest.raises(InputError, match="8 characters"):
        Access(password="short")


def test_every_page_of_the_demo_links_only_to_pages_that_work(demo):
    found = {f"/{page}" for page in PAGES}
    for address in sorted(found):
        page = LexborHTMLParser(demo.get(address).text)
        assert len(page.css("h1")) == 1
        assert all(node.attributes["src"].startswith("/static/") for node in page.css("[src]"))
        links = (node.attributes["href"] for node in page.css("[href]"))
        found |= {link.partition("#")[0] for link in links if link.startswith("/")}
    assert len(found) > 40
    assert [address for address in found if demo.get(address).status_code != 200] == []


def test_the_sample_gives_each_page_something_to_show(demo):
    assert "2 copies" in demo.get("").text
    assert "Rovers climb to fourth" in demo.get("?at_least=garbage&limit=200").text
    stories = demo.get("stories").text
    assert all(words in stories for words in ("Rising", "More coverage", "Posts worth citing"))
    assert "a burst" in demo.get("target?id=ilse-varnholt").text
    assert "were accepted" in demo.get("quality").text


def test_the_demo_stays_off_the_network(demo):
    with Server() as site:
        for path, values in {"sources": {"address": site.url}, "digests": {"to": site.url}}.items():
            assert "off the network" in demo.post(f"api/{path}", json=values).json()["error"]
        assert site.requests == []


def test_downloads_and_feeds(demo):
    for name, format in FORMATS.items():
        reply = demo.get("api/export", params={"format": name, "target": "KTW", "since": ""})
        assert reply.headers["content-disposition"].endswith(f'{format.ending}"')
        assert "twelve turbines" in reply.text
        assert "harbour homes" not in reply.text
    feed = ElementTree.fromstring(demo.get("feed.atom?target=kestrel-tidal").content)
    assert "second yard" in "".join(feed.itertext())


def test_the_openapi_document_describes_the_real_answers(demo):
    document = demo.get("openapi.json").json()
    schemas = document["components"]["schemas"]
    assert set(re.findall(r"schemas/(\w+)", str(document))) <= set(schemas)
    answer = document["paths"]["/api/inbox"]["get"]["responses"]["200"]
    assert answer["content"]["application/json"]["schema"]["items"]["$ref"].endswith("/Entry")
    assert set(demo.get("api/inbox").json()[0]) == set(schemas["Entry"]["properties"])


@pytest.mark.parametrize(
    ("call", "body", "status", "cause"),
    [
        ("GET api/inbox?limit=0", None, 400, "limit"),
        ("GET api/inbox?until=9999-12-31", None, 400, "until"),
        ("GET api/inbox?target=nobody", None, 404, "no watched target"),
        ("GET api/export?format=pdf", None, 400, "pdf"),
        ("GET target?id=nobody", None, 404, "No watched target"),
        ("GET nowhere", None, 404, "Back to the inbox"),
        ("POST api/judgments", {"target": "KTW", "document": "1", "grade": "top"}, 400, "grade"),
        ("POST api/judgments", {"target": "KTW", "document": "x", "grade": "vital"}, 404, "'x'"),
        ("POST api/targets", {"name": " "}, 400, "empty"),
        ("POST api/targets", ["name"], 400, "name"),
        ("PATCH api/settings", {"settle_days": -1}, 400, "settle_days"),
    ],
)
def test_a_mistake_is_told_with_its_cause(demo, call, body, status, cause):
    reply = demo.request(*call.split(), json=body)
    assert (reply.status_code, cause in reply.text) == (status, True), reply.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Referer": "https://other.example/page"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"X-Forwarded-For": "203.0.113.9"},
    ],
)
def test_other_sites_and_hosts_are_refused(demo, headers):
    values = {"kind": "source", "name": "Coast Wire"}
    assert demo.post("api/mutes", json=values, headers=headers).status_code == 403
    assert demo.get("api/inbox", headers=headers).status_code == 403
    assert demo.get("api/mutes").json() == []


def test_a_link_from_another_site_leads_on_to_the_desks_own_page(demo):
    for asked, offered in {
        "/target?id=KTW&name=a%22b": "/target?id=KTW&name=a%22b",
        "//other.example/": "/other.example/",
        "/%5Cother.example": "/%5Cother.example",
        "/api/export": "/",
    }.items():
        address = demo.base_url.copy_with(raw_path=asked.encode())
        reply = demo.get(address, headers={"Sec-Fetch-Site": "cross-site"})
        link = LexborHTMLParser(reply.text).css_first("a").attributes["href"]
        assert (reply.status_code, link) == (403, offered)


def test_an_upload_past_the_limit_is_refused(demo, monkeypatch):
    monkeypatch.setattr("citeworthy.web.guard.LARGEST_UPLOAD", 10)
    assert demo.post("api/learn?name=a.md", content=b"x" * 11).status_code == 413


def test_behind_a_proxy_with_a_password(workspace):
    workspace.add([ADA, doc(1, "Ada Quill")])
    public = {
        "Host": "wiki.example",
        "Origin": "https://wiki.example",
        "X-Forwarded-For": "203.0.113.9",
    }
    with serving(workspace.path, url="https://wiki.example/desk", password=PASSWORD) as url:
        root = url.removesuffix("desk/")
        with client(root, headers=public, auth=("me", PASSWORD)) as desk:
            page = desk.get("desk/")
            assert page.text == desk.get("").text
            assert "default-src 'none'" in page.headers["content-security-policy"]
            links = re.findall(r'(?:href|src|action)="(/[^"]*)', page.text)
            assert all(link.startswith("/desk/") for link in links)
            assert desk.get("desk/static/desk.js").status_code == 200
            values = {"target": "ada", "document": "1", "grade": "vital"}
            rewritten = {"Host": urlsplit(url).netloc}
            assert desk.post("api/judgments", json=values, headers=rewritten).status_code == 200
            feed = LexborHTMLParser(page.text).css_first("[rel=alternate]").attributes["href"]
        with client(root, headers=public) as stranger:
            assert stranger.get(feed.removeprefix("https://wiki.example")).status_code == 200
            assert stranger.get(f"api/inbox?{urlsplit(feed).query}").status_code == 401
            assert stranger.get("feed.atom?key=").status_code == 401
            statuses = [stranger.get("", auth=("me", "a typo")).status_code for _ in range(11)]
            assert statuses == [401] * 10 + [429]
        with client(root, headers={"Authorization": f"Bearer {PASSWORD}".encode()}) as program:
            assert program.get("api/judgments").json()[0]["grade"] == "vital"


def test_a_scheduled_digest_is_sent_while_serving(workspace):
    workspace.add([ADA, doc(1, "Ada Quill spoke", title="Ada Quill")])
    with Server() as hook:
        hook["/hook"] = "ok"
        workspace.publishing.digests.add(hook.url + "/hook", every="hourly")
        with serving(workspace.path):
            [request] = wait_until(lambda: hook.asked("/hook"))
    assert b"Ada Quill" in request.body


def test_a_failing_background_job_is_shown(workspace, monkeypatch):
    def fail(*_, **__):
        raise OSError("the disk is full")

    monkeypatch.setattr("citeworthy.workspace.desk.Desk.refresh", fail)
    with serving(workspace.path) as url, client(url) as desk:
        assert wait_until(lambda: "the disk is full" in desk.get("").text)
        assert [page for page in PAGES if desk.get(page).status_code != 200] == []
