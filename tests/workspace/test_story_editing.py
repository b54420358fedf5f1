"""Merging, splitting and removing stories, and watching one by name."""

import pytest
from msgspec.structs import replace

from citeworthy import InputError, NotFoundError, Workspace
from citeworthy.model.records import Deletion
from tests.support.news import EVENTS, article, covered, post


def link(id, event, site, hour):
    return post(id, f"Worth reading, {id}", hour, links=(f"https://{site}.example/{event}",))


def story_of(workspace, document):
    [id] = [id for id, (members, *_) in state(workspace).items() if document in members]
    return id


def state(workspace):
    """Each story's articles, the posts that wait in its inbox, and what was cited."""
    stories = workspace.stories.rising(limit=99, picks=0) + workspace.stories.closed(limit=99)
    return {
        story.target.id: (
            {each.document for each in (story.lead, *story.coverage) if each},
            {e.document.id for e in workspace.inbox(story.target.id, part="all")},
            {each.id for each in story.cited},
        )
        for story in stories
    }


def ids(event, sites="abc"):
    return {f"{event}@{site}" for site in sites}


def assert_lasts(workspace, tmp_path):
    before = state(workspace)
    dump = workspace.upkeep.dump(tmp_path / "dump.jsonl").path
    workspace.upkeep.rebuild()
    assert state(workspace) == before
    with Workspace(tmp_path / "restored.db") as restored:
        restored.upkeep.restore(dump)
        assert state(restored) == before
        assert restored.removed.list() == workspace.removed.list()


@pytest.fixture
def two(workspace):
    posts = [link("f1", "ferry", "a", 2), link("c1", "comet", "a", 3), link("c2", "comet", "c", 4)]
    workspace.add([*covered("ferry"), *covered("comet", 1), *posts])
    return story_of(workspace, "ferry@a"), story_of(workspace, "comet@a")


def test_a_merge_takes_everything_along_and_lasts(workspace, two, tmp_path):
    ferry, comet = two
    made = workspace.judge(comet, "c1", "vital", editor="Ann")
    workspace.add([post("later", "Nothing much", 5)])
    assert workspace.stories.merge(comet, ferry).target.id == ferry
    workspace.add([article("comet", "d", 6), link("c3", "comet", "b", 7)])
    articles = ids("ferry") | ids("comet", "abcd")
    assert state(workspace) == {ferry: (articles, {"f1", "c2", "c3"}, {"c1"})}
    [judged] = workspace.judged()
    assert (judged.target.id, judged.editor, judged.time) == (ferry, "Ann", made.time)
    assert (workspace.stories.successor(comet), workspace.removed.list()) == (ferry, [])
    assert_lasts(workspace, tmp_path)
    assert workspace.undo(ferry, "c1", editor="Ann") is None


def test_a_merged_story_keeps_nothing_of_a_deleted_article(workspace, two, tmp_path):
    ferry, comet = two
    deleted = [workspace.document(id) for id in ids("comet")]
    workspace.stories.merge(comet, ferry)
    workspace.add([Deletion(each.id) for each in deleted])
    dump = workspace.upkeep.dump(tmp_path / "dump.jsonl").path.read_text()
    assert [each.id for each in deleted if each.title in dump or each.text[:40] in dump] == []


def test_a_split_takes_copies_posts_and_judgments_and_lasts(workspace, two, tmp_path):
    ferry, comet = two
    copy = replace(article("comet", "a", 5), id="copy", url="https://z.example/1")
    reply = post("reply", "Quite so", 6, reply_to="c2")
    workspace.add([copy, reply, post("words", EVENTS["comet"], 7)])
    workspace.stories.merge(comet, ferry)
    workspace.judge(ferry, "c1", "vital")
    workspace.judge(ferry, "ferry@b", "vital")
    new = workspace.stories.split(ferry, sorted(ids("comet")))
    assert new.headline.startswith("comet")
    assert sum(each.copies for each in (new.lead, *new.coverage)) == 1
    workspace.add([article("comet", "d", 8), article("ferry", "d", 9)])
    assert state(workspace) == {
        ferry: (ids("ferry", "abcd"), {"f1"}, {"ferry@b"}),
        new.target.id: (ids("comet", "abcd"), {"c2", "reply", "words"}, {"c1"}),
    }
    assert_lasts(workspace, tmp_path)


def test_the_first_article_can_be_split_off_alone(workspace, two, tmp_path):
    new = workspace.stories.split(two[0], ["ferry@a"]).target.id
    assert state(workspace)[new] == ({"ferry@a"}, {"f1"}, set())
    assert state(workspace)[two[0]] == (ids("ferry", "bc"), set(), set())
    assert_lasts(workspace, tmp_path)


def test_a_removed_story_stays_away_until_it_is_restored(workspace, two, tmp_path):
    ferry, comet = two
    workspace.stories.remove(ferry)
    workspace.add([Deletion("ferry@a"), *covered("ferry", 5, "def")])
    assert list(state(workspace)) == [comet]
    assert_lasts(workspace, tmp_path)
    workspace.removed.restore(ferry)
    assert state(workspace)[ferry][0] == ids("ferry", "bcdef")


def test_what_cannot_be_done_changes_nothing(workspace, two):
    ferry, before = two[0], state(workspace)
    workspace.watch("Nobody")
    for error, cause, attempt in (
        (InputError, "itself", lambda: workspace.stories.merge(ferry, ferry)),
        (InputError, "not a story", lambda: workspace.stories.merge(ferry, "Nobody")),
        (InputError, "not a story", lambda: workspace.stories.remove("Nobody")),
        (InputError, "choose", lambda: workspace.stories.split(ferry, [])),
        (InputError, "at least one", lambda: workspace.stories.split(ferry, [*ids("ferry")])),
        (NotFoundError, "comet@a", lambda: workspace.stories.split(ferry, ["comet@a"])),
    ):
        with pytest.raises(error, match=cause):
            attempt()
    assert state(workspace) == before


@pytest.mark.parametrize("when", ["before", "after", "after citing", "after removing"])
def test_a_story_watched_by_name_is_the_only_one_on_its_event(workspace, when, tmp_path):
    if when == "before":
        workspace.watch("The Osprey ferries", kind="story", id="own")
    workspace.add([*covered("ferry"), *covered("comet", 1), link("f1", "ferry", "a", 2)])
    cited = {"ferry@b"} if when == "after citing" else set()
    for each in cited:
        workspace.judge(story_of(workspace, each), each, "vital")
    if when == "after removing":
        workspace.stories.remove(story_of(workspace, "ferry@a"))
    if when != "before":
        workspace.watch("The Osprey ferries", kind="story", id="own")
    workspace.add([replace(article("ferry", "d", 3), title="Lifeboat at the reef")])
    now = state(workspace)
    assert len(now) == 2
    assert now["own"] == (ids("ferry", "abcd"), {*ids("ferry", "abcd"), "f1"} - cited, cited)
    assert_lasts(workspace, tmp_path)


def test_a_name_that_only_later_headlines_use_takes_in_the_formed_story(workspace, tmp_path):
    workspace.watch("Skarn disaster", kind="story")
    later = [replace(article("ferry", site, 3), title=f"Skarn disaster {site}") for site in "de"]
    workspace.add([*covered("ferry"), link("f1", "ferry", "a", 2), *later])
    articles = ids("ferry", "abcde")
    assert state(workspace) == {"skarn-disaster": (articles, {*articles, "f1"}, set())}
    assert_lasts(workspace, tmp_path)


def test_the_editors_own_story_is_the_one_that_is_left(workspace, two, tmp_path):
    stories, articles = workspace.stories, ids("ferry", "abcd")
    workspace.watch("Shipwreck", kind="story")
    workspace.watch("Wreck inquiry", kind="story")
    assert stories.merge("Wreck inquiry", two[0]).target.id == "wreck-inquiry"
    assert stories.merge("Wreck inquiry", "Shipwreck").target.aliases == ("Wreck inquiry",)
    workspace.add([article("ferry", "d", 6)])
    assert state(workspace)["shipwreck"][:2] == (articles, {*articles, "f1"})
    new = stories.split("shipwreck", ["ferry@c"]).target.id
    assert "ferry@c" not in state(workspace)["shipwreck"][1]
    assert state(workspace).keys() == {"shipwreck", new, two[1]}
    assert_lasts(workspace, tmp_path)


def test_the_commands(cli, tmp_path):
    with Workspace(tmp_path / "default.db") as workspace:
        workspace.add([*covered("ferry"), *covered("comet", 1)])
        ferry, comet = story_of(workspace, "ferry@a"), story_of(workspace, "comet@a")
    assert "1 more: citeworthy stories --offset 1" in cli("stories", "-n", 1).stdout
    assert "3 sources" in cli("stories", "merge", comet, ferry).stdout
    assert "document comet@b" in cli("stories", "show", ferry).stdout
    assert "1 source " in cli("stories", "split", ferry, "comet@b").stdout
    assert f"watch restore {ferry}" in cli("stories", "remove", ferry).stdout
    assert ferry in cli("watch", "list", "--removed").stdout
