import pytest
from msgspec.structs import replace

from citeworthy import (
    Article,
    Deletion,
    InputError,
    Like,
    NotFoundError,
    PastIssue,
    Target,
    Workspace,
)
from tests.support.forums import WEEK, prose, thread
from tests.support.news import article, covered, post
from tests.support.streams import ADA, at, doc


def leads(found):
    return [item.lead.id for item in found.items]


@pytest.fixture
def editions(workspace):
    workspace.add([*thread("busy", 0, 5), *thread("calm", 10, 1), *thread("lone", 20)])
    return workspace.editions


def test_with_no_targets_each_thread_is_one_item_and_replies_raise_it(editions):
    shortlist = editions.shortlist()
    assert leads(shortlist) == ["busy/0", "calm/0", "lone/0"]
    first = shortlist.items[0]
    assert (first.headline, first.size, shortlist.everything) == ("About busy", 6, True)
    assert "6 people have written about it" in [reason.text for reason in first.reasons]
    assert all(sentence in first.lead.text for sentence in first.summary.split(" […] "))
    assert first.summary.endswith(".")


def test_a_story_leads_with_an_article_and_lists_other_outlets_and_posts(workspace):
    link = ("https://a.example/ferry",)
    said = "I piloted that ferry for 12 years, and the reef marker has been unlit since March."
    posts = [post("lol", "lol", 1, links=link), post("pilot", said, 2, links=link)]
    workspace.add([*covered("ferry"), *posts, article("comet", "d", 3)])
    story, alone = workspace.editions.shortlist().items
    assert {each.id for each in (story.lead, *story.coverage)} == {f"ferry@{s}" for s in "abc"}
    assert ([each.id for each in story.posts], alone.lead.id) == (["pilot"], "comet@d")
    assert [reason.text for reason in story.reasons if "subject" in reason.text] == []


def test_a_live_page_does_not_lead_a_story(workspace):
    workspace.add(covered("ferry"))
    usual = workspace.editions.shortlist().items[0].lead
    with Workspace(workspace.path.with_name("live.db")) as other:
        live = replace(usual, title=f"LIVE: {usual.title}")
        other.add([live if each.id == usual.id else each for each in covered("ferry")])
        assert live in other.editions.shortlist().items[0].coverage


def test_a_watched_story_is_quoted_and_sent_only_once_a_post_says_something(workspace):
    url, editions = "https://edition.cnn.com/dam", workspace.editions
    workspace.add([Target("dam", "story", "Dam overflows - CNN.com", url=url)])
    workspace.add([post("lol", "lol", 0, links=(url,))])
    [item] = editions.keep(top=1).items
    assert (item.headline, item.summary) == ("Dam overflows", "")
    assert workspace.publishing.digests.write(len).count == 0
    said = "I inspect this dam. The spillway gate jammed at 40 percent, and we freed it by noon."
    workspace.add([post("witness", said, 1, links=(url,))])
    assert editions.shortlist().items[0].summary == said
    sent = workspace.publishing.digests.write(len).text
    assert "spillway gate" in sent
    assert "Dam overflows" in sent
    assert workspace.publishing.digests.write(len).count == 0


def test_what_was_cited_in_the_inbox_comes_before_the_largest_story(workspace):
    links = ("https://a.example/ferry",)
    posts = [post(f"p{n}", prose(n), 1, links=links, likes=5_000) for n in range(30)]
    workspace.add([ADA, *covered("ferry"), *posts, doc(1, "Ada Quill.", time=at(-100))])
    workspace.judge("ada", "1", "vital")
    assert leads(workspace.editions.shortlist(everything=True))[0] == "1"


def test_a_document_for_several_targets_is_listed_once(workspace):
    both = doc(1, f"Ada Quill met Bo Marsh. {prose(1)}", title="Ada Quill meets Bo Marsh")
    workspace.add([ADA, Target("bo", "entity", "Bo Marsh"), both, doc(2, prose(2), title="Other")])
    [item] = workspace.editions.shortlist().items
    assert {each.id for each in item.targets} == {"ada", "bo"}
    assert leads(workspace.editions.shortlist("bo")) == ["1"]
    assert sorted(leads(workspace.editions.shortlist(everything=True))) == ["1", "2"]


def test_likes_count_only_from_their_time_and_mutes_apply(workspace):
    workspace.add([post("a", prose(1), 0), post("b", prose(2), 1), post("c", prose(3), 9)])
    workspace.add([Like(f"fan {n}", "a", at(5)) for n in range(30)])
    assert leads(workspace.editions.shortlist(until=at(4))) == ["b", "a"]
    assert leads(workspace.editions.shortlist(until=at(6))) == ["a", "b"]
    workspace.desk.mute("author", "by a")
    assert leads(workspace.editions.shortlist(since=at(-1), until=at(6))) == ["b"]


def test_a_draft_is_arranged_and_survives_a_restart_and_a_dump(editions, workspace, tmp_path):
    editions.keep(top=3)
    editions.edit("lone/0", note="Mine.", section="Briefly", headline="Alone")
    editions.move("calm/0", 1)
    draft = editions.drop("busy/0")
    assert [(i.headline, i.section) for i in draft.items] == [
        ("About calm", ""),
        ("Alone", "Briefly"),
    ]
    assert [(i.lead.id, i.kept) for i in editions.shortlist().items] == [
        ("calm/0", True),
        ("lone/0", True),
    ]
    with Workspace(workspace.path) as again:
        assert again.editions.draft() == draft
    editions.close()
    editions.exports.set_template("markdown", "{{ items|length }}")
    workspace.upkeep.dump(tmp_path / "dump.jsonl")
    with Workspace(tmp_path / "restored.db") as restored:
        restored.upkeep.restore(tmp_path / "dump.jsonl")
        assert restored.editions.get(1) == editions.get(1)
        assert restored.editions.export(number=1).content == b"2\n"


def test_items_are_merged_and_their_documents_changed(editions):
    editions.keep("busy/0", "calm/0", "busy/3")
    [item] = editions.merge("busy/0", "calm/0").items
    assert {"busy/3", "calm/0"} <= {each.id for each in item.posts}
    [item] = editions.edit("busy/0", lead="calm/0", remove=["busy/3"], quoted=False).items
    assert (item.lead.id, item.summary) == ("calm/0", "")
    assert "busy/0" in [each.id for each in item.posts]
    assert "busy/3" not in [each.id for each in item.posts]


def test_a_dropped_item_comes_back_with_its_note(editions):
    editions.keep("calm/0")
    editions.edit("calm/0", note="Hard work.")
    editions.drop("calm/0", "lone/0")
    editions.restore("lone/0")
    assert leads(editions.shortlist()) == ["busy/0", "lone/0"]
    assert editions.keep("calm/0").items[0].note == "Hard work."


def test_after_an_edition_only_what_is_new_or_held_over_is_offered(editions, workspace):
    editions.keep("busy/0")
    editions.drop("calm/0")
    closed = editions.close()
    assert (closed.number, closed.passed_over, editions.draft().items) == (1, 1, [])
    assert [(i.lead.id, i.held_over) for i in editions.shortlist().items] == [("lone/0", True)]
    reply = replace(thread("busy", 30, 6)[6], reply_to="busy/0")
    late = thread("late", 2)
    workspace.add([*thread("new", 25), reply, *late])
    items = {item.lead.id: item for item in editions.shortlist().items}
    assert next(iter(items)) == "new/0"
    assert not items["late/0"].held_over
    assert "covered in a recent edition" in [each.text for each in items["busy/6"].reasons]


def test_reopening_takes_back_all_that_closing_taught(workspace, tmp_path):
    def news(n):
        return doc(n, f"Ada Quill spoke. {prose(n)}", title=f"Ada Quill {prose(-n, 1)}")

    with Workspace(tmp_path / "plain.db") as plain:
        for each in (plain, workspace):
            each.add([ADA, *map(news, range(4))])
        draft = workspace.editions.keep("1")
        draft = workspace.editions.drop("2")
        workspace.editions.close()
        assert {j.document.id: j.grade for j in workspace.judged()} == {
            "1": "vital",
            "2": "neutral",
        }
        for each in (plain, workspace):
            each.add([news(5), news(6)])
        assert {e.document.id for e in workspace.inbox() if e.passed_over} == {"0", "3"}
        assert workspace.editions.reopen().items == draft.items
        assert (workspace.judged(), workspace.editions.closed()) == ([], [])
        assert workspace.inbox() == plain.inbox()


def test_what_is_cited_in_the_inbox_heads_the_shortlist(workspace):
    workspace.add(
        [ADA, *(doc(n, f"Ada Quill spoke. {prose(n)}", title=prose(-n, 1)) for n in (1, 2, 3))]
    )
    workspace.judge("ada", "1", "vital")
    workspace.judge("ada", "3", "neutral")
    assert leads(workspace.editions.shortlist()) == ["1", "2"]


def test_past_issues_are_recorded_once_and_set_the_period(editions, workspace):
    workspace.add(thread("next", WEEK + 5))
    issues = [PastIssue(at(WEEK), ("busy/0",), "No. 7")]
    assert (editions.record_past(issues), editions.record_past(issues)) == (1, 0)
    shortlist = editions.shortlist()
    assert (shortlist.since, leads(shortlist)[0]) == (at(WEEK), "next/0")
    assert "busy/0" not in leads(shortlist)
    assert [(each.title, each.cited) for each in editions.closed()] == [("No. 7", 1)]


def test_a_post_that_is_taken_back_leaves_the_draft_and_the_note_stays(editions, workspace):
    text = editions.keep("lone/0").items[0].summary
    editions.edit("lone/0", note="Mine.")
    workspace.add([Deletion("lone/0")])
    content = editions.export().content.decode()
    assert text[:20] not in content
    assert "Mine." in content


def test_a_post_leads_in_its_own_words_once_all_articles_are_taken_back(workspace):
    articles = covered("ferry")
    words = f"I saw the ferry Osprey aground on the reef. {prose(1)}"
    workspace.add([*articles, post("p", words, 1, links=(articles[0].url,))])
    workspace.editions.keep("ferry@a")
    workspace.editions.edit("ferry@a", add=["p"])
    workspace.add([Deletion(each.id) for each in articles])
    assert workspace.editions.draft().items[0].headline.startswith("I saw the ferry")


def test_a_given_story_brings_the_articles_that_it_lists(workspace):
    url = "https://gazette.example/quake"
    story = Target("quake", "story", "Quake hits port", articles=(Article(url, "Quake hits port"),))
    workspace.add(
        [story, post("p", f"Our street has no water or power. {prose(1)}", 1, links=(url,))]
    )
    workspace.editions.keep(top=1)
    assert f"[Quake hits port]({url})" in workspace.editions.export().content.decode()


@pytest.mark.parametrize(
    ("change", "error", "cause"),
    [
        (lambda e: e.keep("nothing"), NotFoundError, "no document"),
        (lambda e: e.edit("busy/0", note="x"), NotFoundError, "no item"),
        (lambda e: e.close(), InputError, "empty"),
        (lambda e: e.export(), InputError, "no items"),
        (lambda e: e.reopen(), NotFoundError, "no edition"),
        (lambda e: e.shortlist(since=at(5), until=at(1)), InputError, "before it ends"),
        (lambda e: e.keep(top=1) and e.move("busy/0", 2), InputError, "from 1 to 1"),
    ],
)
def test_mistakes_are_named(editions, change, error, cause):
    with pytest.raises(error, match=cause):
        change(editions)


def test_the_commands_make_an_issue(editions, workspace, cli, tmp_path):
    def run(*words):
        return cli("--db", workspace.path, *words).stdout

    listed = run("shortlist", "--since", "2024-01-01", "--until", "2024-01-01")
    assert listed.index("About busy") < listed.index("About lone")
    run("edition", "keep", "busy/0", "--section", "News")
    run("edition", "edit", "busy/0", "--note", "Worth a look.")
    assert "Note: Worth a look." in run("edition")
    assert "Closed edition 1" in run("edition", "close")
    run("edition", "export", "1", "--out", "issue.html")
    assert '<p dir="auto">Worth a look.</p>' in (tmp_path / "issue.html").read_text("utf-8")


def test_citing_what_only_resembles_a_target_teaches_that_target_nothing(workspace):
    about = "Ada Quill dredges the harbour channel and repairs the northern quay piles."
    alike = "Crews dredge the harbour channel and repair the northern quay piles in Skarn."
    workspace.add([replace(ADA, description=about), *(doc(n, prose(n)) for n in range(30))])
    workspace.add([doc(40, alike, title="Skarn quay repaired")])
    [entry] = workspace.inbox()
    assert (entry.grade, [tie.how for tie in entry.ties]) == ("neutral", ["similar"])
    workspace.editions.keep("40")
    assert leads(workspace.editions.close()) == ["40"]
    assert not list(workspace.judged())


def test_a_muted_sites_article_is_not_listed_with_its_story(workspace):
    articles = tuple(Article(f"https://{site}.example/dam", "Dam overflows") for site in "ab")
    workspace.add([Target("dam", "story", "Dam overflows", articles=articles)])
    workspace.add([post("p", prose(1), 0, links=(articles[0].url,))])
    workspace.desk.mute("site", "b.example")
    [item] = workspace.editions.shortlist().items
    assert [each.url for each in item.coverage] == [articles[0].url]
