"""A record reaches only its own document or target, however files number theirs."""

import re

import pytest
from msgspec.structs import replace

from citeworthy import Document, InputError, Judgment, Target
from tests.support.news import covered
from tests.support.streams import ADA, at, write_lines

POET = Document("2", at(10), "Ada Quill read her new poems at the library")
RAIN = Document("2", at(500), "Storms closed the coast road, said Ada Quill")


@pytest.fixture
def load(workspace, tmp_path):
    """Imports files, given as lists of records or as text, by name."""

    def run(**files):
        paths = [tmp_path / name.replace("__", "/") for name in files]
        for path, content in zip(paths, files.values(), strict=True):
            path.parent.mkdir(exist_ok=True)
            path.write_text(content) if isinstance(content, str) else write_lines(path, content)
        return workspace.import_files(*paths)

    return run


def texts(workspace):
    return [each.text for _, _, each in workspace._store.documents.arrivals()]


def judged(workspace):
    return {each.document.text: each.grade for each in workspace.judged()}


def test_two_files_keep_their_own_documents_edits_and_deletions(workspace, load):
    load(a=[POET])
    assert "different one has: 1" in load(b=[RAIN]).notes[0]
    assert load(a=[POET], b=[RAIN]).unchanged == 2
    load(c=[replace(RAIN, text="Storms closed two roads", edited=at(600))])
    assert texts(workspace) == [POET.text, "Storms closed two roads"]
    load(d=[replace(RAIN, text="", deleted=True)])
    assert texts(workspace) == [POET.text, ""]


@pytest.mark.parametrize(
    "change", [{}, {"time": POET.time}, {"text": "", "title": "Weather", "source": "b"}]
)
def test_an_unrelated_deleted_row_erases_nothing_and_bars_nothing(workspace, load, change):
    mine, theirs = replace(POET, source="a"), replace(RAIN, deleted=True, **change)
    load(a=[mine])
    load(b=[theirs])
    assert workspace.document("2") == mine


def test_a_deleted_row_does_not_bar_another_files_document(workspace, load):
    load(b=[replace(RAIN, deleted=True)])
    load(a=[POET])
    assert texts(workspace) == ["", POET.text]


def test_a_deletion_that_gives_only_the_id_asks_for_more(workspace, load):
    load(a=[POET])
    with pytest.raises(InputError, match="line 1: nothing but the id '2'"):
        load(b=[Document("2", at(900), "[deleted]", deleted=True)])
    assert texts(workspace) == [POET.text]


def test_a_reply_follows_the_post_of_its_own_file(workspace, load):
    reply = Document("3", at(501), "Again?", reply_to="2", thread="2")
    load(a=[POET])
    load(b=[replace(RAIN, thread="2"), reply])
    kept = workspace.document("3")
    assert workspace.document(kept.reply_to).text == RAIN.text
    assert workspace.document(kept.reply_to).thread == kept.thread == kept.reply_to


def test_a_judgment_reaches_the_document_that_came_with_it(workspace, load):
    load(targets=[ADA], a=[POET])
    load(b=[RAIN], marks=[Judgment("ada", "2", "vital")])
    assert judged(workspace) == {RAIN.text: "vital"}


def test_in_one_import_a_judgment_reaches_the_document_in_its_folder(workspace, load):
    grades = {"a__marks": "useful", "b__marks": "neutral"}
    marks = {name: [Judgment("ada", "2", grade)] for name, grade in grades.items()}
    load(targets=[ADA], a__news=[POET], b__news=[RAIN], **marks)
    assert judged(workspace) == {POET.text: "useful", RAIN.text: "neutral"}


def test_a_later_judgment_goes_by_the_target_or_is_refused(workspace, load):
    load(targets=[ADA, Target("road", "entity", "Coast Road")], a=[POET], b=[RAIN])
    load(marks=[Judgment("road", "2", "vital")])
    with pytest.raises(InputError, match="several documents came with the id '2'"):
        load(more=[Judgment("ada", "2", "vital")])
    assert judged(workspace) == {RAIN.text: "vital"}


def test_importing_targets_again_keeps_the_editors_changes(workspace, load):
    load(list="name\nAda Quill\nTam Oar\n")
    workspace.edit("Ada Quill", add_aliases=["The Bard"], description="A poet")
    workspace.profiles.ban("Ada Quill", "Quill")
    workspace.unwatch("Tam Oar")
    edited = workspace.targets()
    for name in ("list", "copy"):
        assert "Tam Oar" in load(**{name: "name\nAda Quill\nTam Oar\n"}).notes[0]
        assert workspace.targets() == edited


def test_a_change_in_the_file_is_merged_with_the_editors(workspace, load):
    load(list="name,aliases,description\nAda Quill,AQ|Quilly,Writer\n")
    workspace.edit("Ada Quill", add_aliases=["The Bard"])
    load(list="name,aliases,description\nAda Quill,AQ|Dame Ada,Poet laureate\n")
    [ada] = workspace.targets()
    assert (ada.aliases, ada.description) == (("AQ", "The Bard", "Dame Ada"), "Poet laureate")


def test_another_files_namesake_is_a_target_of_its_own(workspace, load):
    files = {
        "sky": "name,description\nMercury,A planet\n",
        "lab": "name,description\nMercury,A metal\n",
    }
    for name, content in [*files.items()] * 2:
        load(**{name: content})
    described = {each.id: each.description for each in workspace.targets()}
    assert described == {"mercury": "A planet", "mercury-2": "A metal"}


def test_judgments_follow_a_target_whose_number_was_taken(workspace, load):
    load(first="id,name\n1,Tam Oar\n")
    load(second="id,name\n1,Ada Quill\n", news=[POET], marks=[Judgment("1", "2", "vital")])
    assert [each.target.name for each in workspace.judged()] == ["Ada Quill"]
    assert workspace.target("1").name == "Tam Oar"


def test_several_articles_of_a_story_can_be_deleted_at_once(workspace, load):
    articles = covered("ferry")
    load(news=articles)
    load(gone=[replace(each, deleted=True) for each in articles[:2]])
    [story] = workspace.targets()
    assert [each.url for each in story.articles] == [articles[2].url]
    assert texts(workspace) == ["", "", articles[2].text]


def test_a_deleted_post_that_was_cited_does_not_tell_what_it_linked_to(workspace, load):
    articles = covered("ferry")
    post = Document("p", articles[-1].time, "See this", author="kim", links=(articles[0].url,))
    load(news=[*articles, post])
    [story], number = workspace.targets(), len(articles) + 1
    workspace.judge(story.id, "p", "vital")
    assert workspace._store.assessments.grounds(story.id, number)[1][0].detail
    load(gone=[replace(post, deleted=True)])
    [tie] = workspace._store.assessments.grounds(story.id, number)[1]
    assert (tie.how, tie.detail) == ("link", "")


def test_a_deleted_post_leaves_neither_its_link_nor_its_hashtag(workspace, load):
    text = "Ada Quill on https://blog.example/zyzzogeton #quokkafest"
    post = Document("p", at(2), text, author="kim", tags=("quokkafest",))
    load(targets=[ADA], news=covered("ferry"), posts=[post])
    workspace.judge("ada", "p", "vital")
    load(later=[Document("q", at(3), "Ada Quill again")], gone=[replace(post, deleted=True)])
    for file in workspace.path.parent.glob("workspace.db*"):
        assert not re.search(b"zyzzogeton|quokkafest", file.read_bytes()), file
