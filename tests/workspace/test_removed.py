"""Removed targets, their way back, and their namesakes."""

import pytest

from citeworthy import InputError, NotFoundError, Workspace
from tests.support.servers import Server
from tests.support.streams import doc
from tests.support.wiki import serve_wiki

PAGE = b"# John Smith\n\nJohn Smith plays for Skarn Rovers."
FOOTBALLER = "the English footballer"


@pytest.fixture
def smith(workspace):
    workspace.add([doc(n, f"John Smith spoke {n}") for n in range(3)])
    workspace.watch("John Smith", aliases=["Smithy"], description=FOOTBALLER, query="spoke")
    workspace.profiles.ban("john-smith", "Smith")
    workspace.pages.set_content("john-smith", "smith.md", PAGE)
    workspace.judge("john-smith", "0", "vital")
    return workspace.target("john-smith")


@pytest.fixture
def wiki(workspace):
    with Server() as server:
        yield serve_wiki(server, workspace)


def cited(workspace, target):
    return [each.document.id for each in workspace.judged(target)]


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("Jack Smith", "Jack Smith"),
        ("Jack Smith", "John Smith"),
        ("John Smith (1970)", "john smith"),
    ],
)
def test_a_renamed_target_comes_back_whole(workspace, smith, name, typed):
    workspace.edit(smith.id, name=name)
    workspace.unwatch(smith.id)
    back = workspace.watch(typed)
    assert (back.id, back.name, back.banned, back.query) == (smith.id, name, ("Smith",), "spoke")
    assert {"Smithy", typed} <= set(back.names)
    assert (cited(workspace, smith.id), workspace.pages.targets()) == (["0"], [smith.id])
    assert workspace.removed.list() == []


@pytest.mark.parametrize(
    "told",
    [{"description": "the English politician"}, {"different": True}, {"aliases": ["The Captain"]}],
)
def test_a_namesake_inherits_nothing(workspace, smith, told):
    workspace.unwatch(smith.id)
    other = workspace.watch("John Smith", **told)
    assert (other.id, other.banned, other.query) == ("john-smith-2", (), "")
    assert (cited(workspace, other.id), workspace.pages.targets()) == ([], [])
    assert workspace.removed.restore("John Smith") == smith
    assert len(set(workspace.labels().values())) == 2


def test_a_removed_targets_id_is_not_given_to_another(workspace, smith):
    workspace.unwatch(smith.id)
    for name, description in (("Bo Marlin", ""), ("John Smith", "a politician")):
        with pytest.raises(InputError, match="which you watched before"):
            workspace.watch(name, description=description, id=smith.id)
    assert workspace.watch("John Smith", id=smith.id) == smith


def test_of_several_removed_namesakes_none_is_guessed(workspace):
    for description in ("the planet", "the metal"):
        workspace.watch("Mercury", description=description)
    assert list(workspace.labels().values()) == ["Mercury (planet)", "Mercury (metal)"]
    with pytest.raises(InputError, match="already watched"):
        workspace.watch("Mercury", description="The metal.")
    for id in ("mercury", "mercury-2"):
        workspace.unwatch(id)
    with pytest.raises(InputError, match=r"Mercury \(metal\)"):
        workspace.watch("Mercury")
    assert workspace.watch("Mercury", description="metal").id == "mercury-2"


def test_names_that_give_one_id_are_not_one_target(workspace):
    workspace.unwatch(workspace.watch("C++").id)
    assert workspace.watch("C#").name == "C#"


def test_a_removed_target_survives_a_dump_and_can_lose_a_judgment(workspace, smith, tmp_path):
    workspace.profiles.ban(smith.id, "Smithy")
    workspace.judge(smith.id, "1", "useful")
    workspace.unwatch(smith.id)
    assert workspace.undo(smith.id, "1") is None
    with Workspace(tmp_path / "restored.db") as restored:
        restored.upkeep.restore(workspace.upkeep.dump(tmp_path / "dump.jsonl").path)
        [removed] = restored.removed.list()
        assert (removed.target.id, removed.judgments) == (smith.id, 1)
        restored.removed.restore(smith.id)
        assert restored.profiles.unban(smith.id, "smithy") == smith
        assert {entry.document.id for entry in restored.inbox(smith.id)} == {"1", "2"}
        assert restored.pages.targets() == [smith.id]
        with pytest.raises(NotFoundError, match="no removed target"):
            restored.removed.restore(smith.id)


@pytest.mark.parametrize("by_article", [True, False])
def test_a_disambiguated_article_comes_back(workspace, wiki, by_article):
    profiles = workspace.profiles
    profiles.watch("Mercury (planet)", aliases=["Hermes"], id="first")
    before = profiles.ban("first", "Quicksilver")
    workspace.unwatch("first")
    again = profiles.watch("Mercury (planet)") if by_article else workspace.watch("Mercury")
    assert again == before
    workspace.unwatch("first")
    assert profiles.watch("Mercury (element)").aliases == ()
    workspace.removed.restore("first")
    assert set(workspace.labels().values()) == {"Mercury (planet)", "Mercury (element)"}


@pytest.mark.parametrize("typed", [None, "The Poet"])
def test_correcting_the_article_drops_what_the_wrong_one_gave(workspace, wiki, typed):
    wiki.pages["Ada Lovelace"] = "'''Ada Lovelace''' wrote.<ref>https://a.example/notes</ref>"
    workspace.add([doc(1, "Ada Lovelace wrote notes", url="https://a.example/notes")])
    if typed:
        id = workspace.profiles.refresh(workspace.watch(typed).id, "Ada Lovelace").id
    else:
        id = workspace.profiles.watch("Ada Lovelace").id
    workspace.profiles.add_variant(id, "Childe Harold", sure=True)
    assert cited(workspace, id) == ["1"]
    right = workspace.profiles.refresh(id, "Lord Byron")
    assert (right.name, cited(workspace, id)) == (typed or "Lord Byron", [])
    assert "Childe Harold" in right.aliases
    assert not [name for name in workspace.profiles.show(id).names if "Lovelace" in name]
    assert "Lord Byron" in workspace.pages.version(id).text


def test_the_commands(cli):
    cli("watch", "add", "John Smith", "--description", FOOTBALLER)
    assert "watch restore john-smith" in cli("watch", "remove", "John Smith").stdout
    assert "back as it was" in cli("watch", "add", "John Smith").stdout
    cli("watch", "remove", "John Smith")
    assert "starts afresh" in cli("watch", "add", "John Smith", "--different").stdout
    assert "john-smith " in cli("watch", "list", "--removed").stdout
    assert "John Smith (English footballer)" in cli("watch", "restore", "john-smith").stdout
