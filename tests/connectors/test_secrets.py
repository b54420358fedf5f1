import httpx
import pytest
from typer.testing import CliRunner

from citeworthy import Document, InputError, Workspace
from citeworthy.cli import app
from citeworthy.text.secrets import link_without, redacted, text_without
from tests.support.desks import serving
from tests.support.servers import Answer, Server, redirect
from tests.support.services import START, health, item, kept, rss

PAGE = f"<html><article><p>{'In brief, the council met and argued at length. ' * 12}</p></article>"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("citeworthy.connectors.articles.PAUSE", 0.0)
    with Server() as running:
        yield running


@pytest.mark.parametrize(
    "rest",
    [
        *(f"/feed?a=1&{name}=x" for name in ("key", "apiKey", "access_token", "auth", "sig")),
        "/.rss?feed=0123456789abcdef0123456789abcdef01234567&user=kim",
        "/feed/podcast/1/private/0b9c1a52-7d3e-4c11-9a55-0123456789ab.rss",
    ],
)
def test_an_address_with_a_secret_shows_only_its_host(rest):
    assert redacted(f"https://a.example:8443{rest}") == "https://a.example:8443/…"


def test_other_addresses_are_shown_whole():
    for rest in (
        "?feed=rss2&author=3",
        "?keyword=a&q=token",
        "?channel_id=UC0a1b2c3d4e5f6g7h8i9j0k",
    ):
        assert redacted(f"https://a.example/@kim{rest}") == f"https://a.example/@kim{rest}"


def test_no_command_shows_a_feeds_password_or_key(server, tmp_path):
    address = server.url.replace("://", "://kim:pa55-s3cret@") + "/feed?token=k3y-s3cret"
    entry = item(1, link="/1?token=k3y-s3cret&amp;p=2", text="In brief… k3y-s3cret", whole=False)
    server["/feed"], server["/1"] = rss(entry).replace("Daily", "Daily k3y-s3cret"), PAGE
    dump, shown = tmp_path / "dump.jsonl", []

    def run(*arguments):
        result = CliRunner().invoke(app, arguments)
        shown.append(f"{result.output} {result.exception}")

    run("source", "check", address, "--json")
    run("source", "add", address, "--local-links")
    run("follow", "--once")
    server["/feed"] = Answer(status=500)
    for command in ("follow --once", "source list", "source list --json", "status --json"):
        run(*command.split())
    with Workspace(tmp_path / "default.db") as workspace:
        workspace.add([Document("old", START, "", url=f"{server.url}/0?token=k3y-s3cret")])
    run("dump", str(dump))
    for mistake in (address + "&other=1", address.replace("pa55", "pa/55"), f"ftp{address[4:]}"):
        run("source", "remove", mistake)
    run("source", "add", address.replace("pa55", "pa/55"))
    run("source", "pause", address)
    with serving(tmp_path / "default.db", is_demo=True) as desk:
        shown += [
            httpx.get(desk + page).raise_for_status().text for page in ("sources", "api/sources")
        ]
    everything = "".join([*shown, dump.read_text()])
    assert "s3cret" not in everything
    assert f"{server.url}/…" in everything and "left out 1 source" in everything
    assert server.asked("/1")[0].query["token"] == "k3y-s3cret"
    with Workspace(tmp_path / "restored.db") as restored:
        restored.upkeep.restore(dump)
        document, _ = kept(restored)
        assert (document.url, restored.sources.list()) == (f"{server.url}/1?p=2", [])


def test_a_login_follows_a_feed_on_its_site_and_can_be_changed(workspace, server):
    server["/feed"], server["/new"] = redirect(f"{server.url}/new", 301), rss(item(1))
    first, second = (server.url.replace("://", f"://kim:{word}@") + "/feed" for word in "ab")
    assert workspace.sources.add(first).id == workspace.sources.add(second).id
    with pytest.raises(InputError, match="already, as source 1"):
        workspace.sources.add(second)
    workspace.sources.follow(once=True)
    assert server.requests[-1].headers["Authorization"] == "Basic a2ltOmI="
    assert health(workspace).source.address == f"{server.url}/…"


def test_a_key_that_is_a_plain_word_or_number_spoils_no_text_or_link():
    secrets = ["technology", "1"]
    assert text_without("1 technology", secrets) == "1 technology"
    assert link_without("https://a.example/?p=1&key=1#x", secrets) == "https://a.example/?p=1#x"
