"""An editor's work on a profile, through the API and the commands."""

import json
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from citeworthy import Document, InputError, NotFoundError
from citeworthy.cli import app
from citeworthy.model.records import Account
from tests.support.servers import Answer, Server
from tests.support.wiki import dump, serve_wiki

DAY = datetime(2024, 1, 1, tzinfo=UTC)
TEXTS = ["Ada Lovelace wrote notes.", "Lovelace is a film.", "The Enchantress left.", "No one."]


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def watch(workspace):
    def run(*arguments, status=0):
        command = ["--db", str(workspace.path), "watch", *map(str, arguments)]
        result = CliRunner().invoke(app, command, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run


@pytest.fixture
def ada(workspace):
    workspace.watch("Ada Lovelace")
    workspace.add(Document(str(place), DAY, text) for place, text in enumerate(TEXTS))


def named_in(workspace):
    return sorted(entry.document.id for entry in workspace.inbox() if entry.mentions)


def test_variants_and_bans_change_the_inbox(workspace, watch, ada):
    assert "Lovelace" in json.loads(watch("show", "ada lovelace", "--json"))["guessed"]
    watch("variant", "ada-lovelace", "Enchantress")
    assert named_in(workspace) == ["0", "1", "2"]
    watch("ban", "ada-lovelace", "lovelace", "Enchantress")
    assert named_in(workspace) == ["0"]
    assert "Banned       lovelace; Enchantress" in watch("show", "ada-lovelace")
    watch("unban", "ada-lovelace", "Lovelace")
    assert named_in(workspace) == ["0", "1"]
    assert "not among its names" in watch("ban", "ada-lovelace", "Lovelase")


def test_a_change_that_makes_no_sense_is_refused(workspace):
    before = workspace.watch("Ada Lovelace")
    with pytest.raises(InputError, match="is the name of"):
        workspace.profiles.ban("ada-lovelace", "Ada", "ada lovelace")
    with pytest.raises(InputError, match="a name needs"):
        workspace.profiles.add_variant("ada-lovelace", " - ")
    with pytest.raises(NotFoundError, match="not banned"):
        workspace.profiles.unban("ada-lovelace", "Ada")
    assert workspace.targets() == [before]


def test_a_preview_tells_what_a_name_adds(workspace, watch, ada, monkeypatch):
    tried = workspace.profiles.preview("Lovelace", "ada-lovelace")
    assert (tried.searched, tried.matched, tried.new) == (4, 2, 1)
    assert [example.document.id for example in tried.examples] == ["1", "0"]
    assert "The [Enchantress] left." in watch("preview", "Enchantress")
    assert workspace.profiles.preview("Film").matched == 0
    assert workspace.profiles.preview("Film", sure=True).matched == 1
    monkeypatch.setattr("citeworthy.workspace.profiles.PREVIEW_DOCUMENTS", 2)
    assert workspace.profiles.preview("Lovelace").matched == 0


def test_the_contact_is_given_once(workspace, watch, server):
    serve_wiki(server, workspace)
    watch("services", "--contact", "")
    with pytest.raises(InputError, match="as the contact") as raised:
        watch("add", "London", "--wikipedia")
    assert "--contact" in raised.value.hint
    watch("add", "London", "--wikipedia", "--contact", "me@example.org")
    assert "English mathematician" in watch("add", "Ada Lovelace", "--wikipedia")
    watch("refresh", "ada-lovelace", "--as-of", "1 January 2012")
    shown = watch("show", "ada-lovelace")
    assert "Ada Lovelace (en) as of 2012-01-01" in shown
    assert "Mutual       Charles Babbage" in shown


def test_an_ambiguous_name_lists_the_choices(workspace, cli, server):
    serve_wiki(server, workspace)
    result = cli("--db", workspace.path, "watch", "add", "Mercury", "--wikipedia", status=1)
    assert "  Mercury (element): a metal\n" in result.stderr
    assert workspace.targets() == []


def test_a_list_is_read_as_a_spreadsheet_saves_it(workspace, watch, tmp_path):
    (tmp_path / "dump.xml").write_bytes(dump())
    lines = '\ufeffName\r\n"Ada Lovelace",\r\n\r\n# cities\r\nlondon \r\nNobody\r\n'
    (tmp_path / "list.csv").write_bytes(lines.encode())
    printed = watch("add-list", tmp_path / "list.csv", "--dump", tmp_path / "dump.xml", status=1)
    assert "line 6: the dump has no article 'Nobody'" in printed
    assert [target.id for target in workspace.targets()] == ["ada-lovelace", "london"]


def test_an_account_gets_its_handle_and_display_name(workspace, watch, server):
    watch("services", "--bluesky", server.url, "--mastodon", server.url + "/{server}")
    server["/xrpc/app.bsky.actor.getProfile"] = (
        {"handle": "mary.example.org", "displayName": "Mary Somerville 🔭 (she/her)"},
        Answer({"error": "InvalidRequest"}, status=400),
    )
    server["/example.social/api/v1/accounts/lookup"] = {
        "acct": "herschel",
        "url": "https://example.social/@herschel",
        "display_name": "Caroline :comet:",
        "note": "<p>Finds comets</p>",
    }
    watch("add", "https://bsky.app/profile/mary.example.org", "--account")
    assert workspace.target("mary-example-org").names == ("Mary Somerville", "@mary.example.org")
    caroline = workspace.profiles.watch_account("herschel@example.social")
    assert (caroline.name, caroline.description) == ("@herschel@example.social", "Finds comets")
    assert caroline.variants == ("Caroline", "@herschel")
    with pytest.raises(NotFoundError, match="Bluesky has no account"):
        workspace.profiles.watch_account("@gone.example.org")
    assert len(workspace.targets()) == 2


def test_an_account_on_x_is_named_from_its_posts_or_by_the_editor(workspace, watch):
    workspace.add([Document("1", DAY, "Hello", account=Account("Sophie Germain", "LeBlanc"))])
    sophie = workspace.profiles.watch_account("https://x.com/leblanc")
    assert sophie.names == ("Sophie Germain", "@leblanc")
    assert "Emmy Noether" in watch("add", "@emmy", "--account", "--display-name", "Emmy Noether")
    assert "display name is not known" in watch("add", "@someone", "--account")


def test_a_profile_takes_names_in_the_reading_languages(workspace, watch, server):
    serve_wiki(server, workspace)
    assert "Ада Лавлейс" not in workspace.profiles.watch("Ada Lovelace").aliases
    workspace.add([Document("ru", DAY, "В музее открылась выставка о заметках Ады Лавлейс.")])
    command = ["--db", str(workspace.path), "settings", "--reading-languages", "RU, en, fi"]
    assert "names in ru, en, fi" in CliRunner().invoke(app, command).output
    watch("refresh", "ada-lovelace")
    ada = workspace.target("ada-lovelace")
    assert "Ада Лавлейс" in ada.aliases
    assert "Августа Ада Кинг" in ada.variants
    assert "エイダ・ラブレス" not in ada.aliases
    assert named_in(workspace) == ["ru"]
