"""Signing in, tokens and single sign-on, over HTTP."""

import sqlite3
from contextlib import closing

import httpx
import pytest
from selectolax.lexbor import LexborHTMLParser
from typer.testing import CliRunner

from citeworthy import InputError, Workspace
from citeworthy.cli import app
from citeworthy.model.clock import wall_clock
from citeworthy.web.access import Access
from tests.support.desks import serving
from tests.support.streams import ADA, doc

PASSWORD, SHARED = "tide and tïme", "known to all of us"
PAIR = {"target": "ada", "document": "1"}
_clients = []

pytestmark = pytest.mark.usefixtures("quick_hashes")


@pytest.fixture(autouse=True)
def _close_clients():
    yield
    while _clients:
        _clients.pop().close()


@pytest.fixture
def team(workspace):
    workspace.add([ADA, doc(1, "Ada Quill")])
    for name in ("Ann", "Bea"):
        workspace.editors.add(name, PASSWORD)
    return workspace


def client(url, **options):
    opened = httpx.Client(base_url=url, trust_env=False, verify=False, timeout=60, **options)
    _clients.append(opened)
    return opened


def sign_in(browser, name, password=PASSWORD, **fields):
    return browser.post("sign-in", data={"name": name, "password": password, **fields})


def signed_in(url, name, password=PASSWORD):
    browser = client(url)
    assert sign_in(browser, name, password).status_code == 303
    return browser


def status(browser, **options):
    return browser.get("api/status", **options).status_code


def judge(browser, grade="vital", **fields):
    return browser.post("api/judgments", json={**PAIR, "grade": grade, **fields})


def feed_of(browser):
    return LexborHTMLParser(browser.get("").text).css_first("[rel=alternate]").attributes["href"]


def test_the_commands_manage_editors_and_tokens(workspace):
    def run(line, typed=""):
        result = CliRunner().invoke(app, [*line.split(), "--db", str(workspace.path)], input=typed)
        return result.stdout + str(result.exception or "")

    assert "8 characters" in run("editor add Zoë", "short\n")
    assert "asks everybody to sign in" in run("editor add Zoë", f"{PASSWORD}\r\n")
    assert "Zoë is an editor already" in run("editor add ZOË", PASSWORD)
    assert workspace.editors.verify("zoe\u0308", "tide and ti\u0308me").name == "Zoë"
    assert "no editor named" in run("editor password Zed", PASSWORD)
    run("editor password zoë", "a second password")
    assert workspace.editors.verify("Zoë", PASSWORD) is None
    assert run("editor list").startswith("Zoë")
    first, second = (run("token add Zoë --label bot").strip() for _ in range(2))
    assert "bot" in run("token list") and first not in run("token list --json")
    assert "Revoked token 1 of Zoë" in run("token revoke 1")
    assert "no token" in run("token revoke 1")
    assert [workspace.editors.name_of_token(each) for each in (first, second)] == [None, "Zoë"]
    assert "No editor is left" in run("editor remove Zoë")
    run("editor add Zoë", PASSWORD)
    assert workspace.editors.name_of_token(second) is None


def test_secrets_are_kept_as_hashes_and_stay_out_of_dumps(team, tmp_path):
    given = [PASSWORD, team.editors.add_token("Ann").secret, team.editors.start_session("Ann")]
    with closing(sqlite3.connect(team.path)) as connection:
        stored = "\n".join(connection.iterdump())
    assert "$argon2id$" in stored and not any(secret in stored for secret in given)
    dump = team.upkeep.dump(tmp_path / "dump.jsonl").path
    hidden = [*given, "argon2", "digest", team.editors.feed_key("Ann")]
    assert not any(secret in dump.read_text("utf-8") for secret in hidden)
    with Workspace(tmp_path / "new.db") as restored:
        restored.upkeep.restore(dump)
        editors = [(each.name, each.has_password) for each in restored.editors.list()]
        assert editors == [("Ann", False), ("Bea", False)]
        assert restored.editors.verify("Ann", "") is None


def test_a_backup_keeps_passwords_tokens_and_whose_notes_they_are(team, tmp_path):
    token = team.editors.add_token("Ann").secret
    team.editions.keep("1")
    team.editions.edit("1", note="Worth a line.", editor="Bea")
    backup, dump = team.upkeep.backup(tmp_path / "b.db"), team.upkeep.dump(tmp_path / "d.jsonl")
    for name, copy in (("backup.db", backup), ("dump.db", dump.path)):
        with Workspace(tmp_path / name) as restored:
            restored.upkeep.restore(copy)
            assert restored.editions.draft().items[0].note_by == ("Bea",)
    with Workspace(tmp_path / "backup.db") as restored:
        assert restored.editors.verify("Bea", PASSWORD).name == "Bea"
        assert restored.editors.name_of_token(token) == "Ann"


def test_a_session_starts_ends_and_expires(team, monkeypatch):
    with serving(team.path, is_demo=True, session_hours=2) as url:
        ann = client(url)
        form = ann.get("cited?show=all")
        assert form.status_code == 401 and 'value="/cited?show=all"' in form.text
        assert "Ada" not in form.text and "key=" not in ann.get("static/none").text
        assert sign_in(ann, "Ann", "a typo").status_code == status(ann) == 401
        foreign = {"Origin": "https://other.example"}
        assert ann.post("sign-in", headers=foreign).status_code == 403
        for asked, led_to in {"//other.example": "/", "/\t/a": "/", "/cited": "/cited"}.items():
            reply = sign_in(ann, " ann ", next=asked)
            assert reply.headers["location"] == led_to
        assert all(each in reply.headers["set-cookie"] for each in ("HttpOnly", "SameSite=lax"))
        assert ann.post("sign-out", headers=foreign).status_code == 403
        assert judge(ann).json()["editor"] == "Ann"

        copy = client(url, cookies=dict(ann.cookies))
        assert status(copy) == 200
        ann.post("sign-out")
        assert (status(ann), status(copy)) == (401, 401)

        ann, now = signed_in(url, "Ann"), wall_clock.now()
        for minutes, expected in ((119, 200), (121, 401)):
            monkeypatch.setattr(wall_clock, "now", lambda minutes=minutes: now + minutes * 60)
            assert status(ann) == expected


def test_a_new_password_or_removal_shuts_out_what_came_before(team):
    with serving(team.path, is_demo=True, url="http://127.0.0.1") as url:
        ann, laptop, reader = signed_in(url, "Ann"), signed_in(url, "Ann"), client(url)
        feed = feed_of(ann).removeprefix("http://127.0.0.1")
        assert reader.get(feed).status_code == 200
        assert status(reader, params=httpx.URL(feed).params) == 401
        token = ann.post("api/tokens", json={"label": "bot"}).json()
        bot = client(url, headers={"Authorization": f"Bearer {token['secret']}"})
        assert judge(bot).json()["editor"] == "Ann"
        assert bot.post("api/tokens", json={}).status_code == 403
        bea = signed_in(url, "Bea")
        assert bea.delete("api/tokens", params={"id": token["id"]}).status_code == 404

        new = {"new": "a second password", "repeated": "a second password"}
        assert ann.put("api/password", json={"current": "a typo", **new}).status_code == 400
        assert ann.put("api/password", json={"current": PASSWORD, **new}).status_code == 200
        assert [status(each) for each in (ann, laptop, bot)] == [200, 401, 200]
        assert reader.get(feed).status_code == 401
        for name in ("Ann", "Bea"):
            team.editors.remove(name)
        assert [status(each) for each in (ann, bea, bot, reader)] == [401] * 4


def test_wrong_guesses_lock_out_nobody_who_is_signed_in(team):
    with serving(team.path, is_demo=True, password=SHARED) as url:
        ann, guesser = signed_in(url, "Ann"), client(url)
        browser, nameless = client(url, auth=("me", SHARED)), signed_in(url, "", SHARED)
        token = {"Authorization": f"Bearer {team.editors.add_token('Ann').secret}"}
        assert status(browser) == status(client(url), auth=("script", SHARED)) == 200
        guesses = [sign_in(guesser, "Ann", "a typo").status_code for _ in range(11)]
        assert guesses == [401] * 10 + [429]
        for user in ("me", "other"):
            assert [status(guesser, auth=(user, "a typo")) for _ in range(11)] == guesses
        assert sign_in(guesser, "Ann").status_code == status(guesser, auth=("x", SHARED)) == 429

        assert [status(each) for each in (ann, browser, nameless, signed_in(url, "Bea"))] == [
            200
        ] * 4
        assert status(client(url), auth=("script", SHARED)) == status(guesser, headers=token) == 200
        assert judge(browser).json()["editor"] == ""
        assert browser.get("sign-in").status_code == 200
        sign_in(browser, "Bea")
        assert judge(browser).json()["editor"] == "Bea"
    with serving(team.path, is_demo=True) as url:
        assert status(client(url, cookies=dict(nameless.cookies))) == 401


def test_a_name_in_a_header_is_believed_only_from_the_proxy(team):
    header = {"X-Remote-User": "Zoë".encode(), "X-Forwarded-For": "127.0.0.2"}
    with serving(
        team.path, is_demo=True, proxies=["127.0.0.2"], user_header="X-Remote-User"
    ) as url:
        assert status(client(url, headers=header)) == 401
    with serving(
        team.path, is_demo=True, proxies=["127.0.0.1"], user_header="X-Remote-User"
    ) as url:
        assert judge(client(url, headers=header)).json()["editor"] == "Zoë"
        assert status(client(url)) == status(client(url, headers={"X-Remote-User": ""})) == 401
        twice = [("X-Remote-User", "Ann"), ("X-Remote-User", "Bea")]
        assert status(client(url, headers=twice)) == 400
    assert [each.name for each in team.editors.list()] == ["Ann", "Bea", "Zoë"]
    for proxies, cause in (([], "needs --trusted-proxy"), (["::/0"], "everybody"), (["a"], "like")):
        with pytest.raises(InputError, match=cause):
            Access(proxies=proxies, user_header="X-Remote-User")


def test_the_api_asks_before_overruling_and_undoes_only_ones_own(team):
    with serving(team.path, is_demo=True) as url:
        ann, bea = signed_in(url, "Ann"), signed_in(url, "Bea")
        first = judge(ann).json()
        for refused in (judge(bea, "neutral"), judge(bea, seen=0), judge(ann, "useful", seen=0)):
            assert (refused.status_code, refused.json()["standing"]) == (409, first)
        assert "by Ann" in bea.delete("api/judgments", params=PAIR).json()["error"]
        second = judge(bea, "neutral", seen=first["id"]).json()
        third = judge(bea, "useful").json()
        changes = ann.get("api/judgments/changes", params={"after": first["id"]}).json()
        assert changes == {"last": third["id"], "pairs": [{**PAIR, "standing": third}]}
        assert ann.delete("api/judgments/all", params={"id": third["id"]}).status_code == 400
        assert bea.delete("api/judgments/all", params={"id": third["id"]}).json() == [second, third]
        assert bea.get("api/judgment", params=PAIR).json() == first
