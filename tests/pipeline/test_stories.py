"""Forming stories, copies, and tying posts."""

import json
import random
import subprocess
import sys

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from citeworthy import InputError, Target
from citeworthy.cli import app
from citeworthy.experiments.replay import replay
from citeworthy.experiments.stories import replay_stories
from citeworthy.model.records import Account, Article, Deletion, Like
from citeworthy.pipeline.intake import Intake
from tests.support.news import EVENTS, article, covered, filler, post
from tests.support.streams import Stream, at, write_lines

LINK = "https://a.example/ferry"
GIVEN = Target(
    "ferry",
    "story",
    "Ferry Osprey runs aground",
    time=at(1),
    articles=(Article(LINK, "Ferry Osprey runs aground", EVENTS["ferry"]),),
)


def ties(workspace):
    """How each candidate was tied, by document."""
    store = workspace._store
    numbers = {document.id: number for number, _, document in store.documents.arrivals()}
    return {
        each.document: " ".join(
            tie.how for tie in store.assessments.grounds(each.target, numbers[each.document])[1]
        )
        for each in workspace.assessments()
    }


def happen(workspace, *events):
    Intake(workspace._store).add_events(enumerate(events), pytest.fail)


def test_a_story_becomes_a_target_once_three_publishers_cover_it(workspace):
    again = replace(article("ferry", "z", 0.5), url="https://www.a.example/more")
    workspace.add([*covered("ferry", sites="ab"), again, *covered("comet", 1, "ab")])
    assert workspace.stories.rising() == []
    workspace.add([article("ferry", "c", 2), article("ferry", "d", 3)])
    [story] = workspace.stories.rising()
    assert story.headline == story.lead.title
    assert {a.document for a in (story.lead, *story.coverage)} == {f"ferry@{s}" for s in "abzcd"}
    assert (story.sources, story.is_open, len(story.target.articles)) == (4, True, 5)
    assert workspace.assessments() == []


def test_the_publishers_in_a_google_news_feed_are_told_apart(workspace):
    for place, each in enumerate(covered("ferry", sites="abcd")):
        assert workspace.stories.rising() == []
        url, title = (
            f"https://news.google.com/rss/articles/{place}",
            f"{each.title} - {'XXYZ'[place]}",
        )
        workspace.add([replace(each, url=url, title=title, source="news.google.com")])
    assert [story.sources for story in workspace.stories.rising()] == [3]


def test_the_story_that_is_growing_now_comes_first(workspace):
    workspace.add([*covered("ferry", 0, "abcdefgh"), *covered("comet", 30)])
    comet, ferry = workspace.stories.rising()
    assert comet.headline.startswith("comet")
    assert comet.rise > 0 > ferry.rise


@pytest.mark.parametrize("form_stories", [True, False])
def test_copies_count_as_one(workspace, form_stories):
    workspace.configure(form_stories=form_stories)
    wire = article("ferry", "a", 0)
    copies = [article("ferry", s, 1, text=f"SKARN (Wire) {wire.text}") for s in "pqrs"]
    workspace.add([wire, *copies])
    assert workspace.stories.rising() == []
    workspace.add(covered("ferry", 2, "bc"))
    found = workspace.stories.copies(["ferry@q", "ferry@b", "unknown"])
    assert {id: [d.id[-1] for d in others] for id, others in found.items()} == {
        "ferry@q": list("aprs")
    }
    stories = workspace.stories.rising()
    counts = [sorted(a.copies for a in (story.lead, *story.coverage)) for story in stories]
    assert counts == [[0, 0, 4]] * form_stories


def test_a_cut_copy_is_one_but_a_quotation_or_a_paywall_is_not(workspace):
    words, notice = filler("long", 240), " ".join(filler("notice", 40))
    workspace.add(
        [
            article("ferry", "a", 0, text=" ".join(words)),
            article("ferry", "cut", 1, text=" ".join(words[:130])),
            article("ferry", "quoting", 1, text=" ".join(words[:30])),
            article("comet", "a", 2, text=notice),
            article("strike", "a", 2, text=notice),
            article("strike", "b", 2, text=notice),
        ]
    )
    found = workspace.stories.copies(["ferry@a", "comet@a"])
    assert {id: [d.id for d in others] for id, others in found.items()} == {
        "ferry@a": ["ferry@cut"]
    }


def test_posts_join_by_link_reply_quote_or_words_and_others_stay_out(workspace):
    workspace.add([GIVEN])
    workspace.add(
        [
            post("early", LINK, 0),
            post("link", "Oh no", 2, links=("http://www.a.example/ferry/amp?utm_source=x",)),
            post("written", f"See ({LINK}).", 2),
            post("repost", LINK, 2, repost_of="link"),
            post("quote", "Again?", 3, quote_of="link"),
            post("orphan", "Quite", 3, reply_to="never seen", thread="link"),
            *(post(f"r{n}", "Quite", 3, reply_to=f"r{n - 1}" if n else "link") for n in range(6)),
            post("words", "Lifeboat out to the passengers of the Osprey, aground on the reef", 4),
            post("other", "The captain of our team missed the bus this morning", 4),
            post("other link", "https://a.example/ferry-timetable", 4),
        ]
    )
    assert ties(workspace) == {
        "link": "link",
        "written": "link",
        "quote": "quote",
        "orphan": "thread",
        **{f"r{n}": "reply" for n in range(4)},
        "words": "similar",
    }


def test_new_coverage_of_the_editors_story_is_a_candidate_and_forms_no_other(workspace):
    workspace.add([GIVEN, *covered("ferry", 2, "abcd"), post("p", "https://d.example/ferry", 3)])
    assert ties(workspace) == {**{f"ferry@{s}": "article" for s in "bcd"}, "p": "link"}
    [story] = workspace.stories.rising()
    assert (story.target, story.lead.document, story.posts) == (GIVEN, "ferry@a", 1)
    assert [each.document for each in story.coverage] == ["ferry@b", "ferry@c", "ferry@d"]


def test_a_formed_story_does_not_starve_the_editors_on_the_same_event(workspace):
    workspace.add(covered("ferry", 2, "bcd"))
    workspace.add([GIVEN])
    workspace.add([article("ferry", "e", 3), post("p", EVENTS["ferry"], 4)])
    found = {each.document for each in workspace.assessments() if each.target == "ferry"}
    assert found >= {"ferry@e", "p"}


def test_a_link_to_a_home_page_joins_no_story(workspace):
    home = article("ferry", "d", 1, url="https://d.example/")
    workspace.add([*covered("ferry"), post("early", home.url, 1), home, post("p", home.url, 2)])
    assert ties(workspace) == {}


def test_posts_that_came_before_the_story_formed_or_was_added_are_taken_in(workspace):
    comet = "https://c.example/comet"
    workspace.add([article("comet", "a", 0), post("scoop", comet, 1), *covered("comet", 2, "bc")])
    workspace.add([post("p", LINK, 3), post("q", "Yes", 4, reply_to="p"), post("no", "Hm", 4)])
    assert ties(workspace) == {"scoop": "link"}
    workspace.add([GIVEN])
    assert ties(workspace) == {"scoop": "link", "p": "link", "q": "reply"}


def test_a_story_is_open_while_it_is_active(workspace):
    days = [10, 20, 30, 45]
    workspace.add([GIVEN, *(post(f"day {day}", LINK, 24 * day) for day in days)])
    assert list(ties(workspace)) == ["day 10", "day 20", "day 30"]
    assert workspace.stories.rising() == []
    assert not workspace.stories.get("ferry").is_open
    workspace.add([article("ferry", "b", 24 * 50), post("revived", LINK, 24 * 51)])
    assert "revived" in ties(workspace)
    assert workspace.stories.get("ferry").is_open


def test_stories_whose_posts_name_them_close_too(workspace):
    old, new = post("old", "Hm", 2, story="ferry"), post("new", "Hm", 24 * 30, story="comet")
    workspace.add([GIVEN, Target("comet", "story", "A comet", time=at(0)), old, new])
    assert [story.target.id for story in workspace.stories.rising()] == ["comet"]


def test_a_story_that_becomes_an_entity_takes_no_more_links(workspace):
    workspace.add([GIVEN, post("before", LINK, 2)])
    workspace.edit("ferry", kind="entity")
    workspace.add([post("after", LINK, 3)])
    assert "after" not in ties(workspace)


def test_events_are_told_apart_in_chinese(workspace):
    texts = [
        "渡轮在港口外触礁搁浅，救生艇接走全部乘客",
        "天文学家用望远镜发现一颗新彗星，轨道接近太阳",
    ]
    workspace.add(
        article(f"{n}", site, 0, title=text[start:], text="")
        for start, site in enumerate("abc")
        for n, text in enumerate(texts)
    )
    assert [story.sources for story in workspace.stories.rising()] == [3, 3]


def test_a_story_with_no_time_stays_open(workspace):
    days = range(0, 400, 80)
    workspace.add([replace(GIVEN, time=None), *(post(f"{d}", "Hm", 24 * d) for d in days)])
    workspace.add([post("late", LINK, 24 * 400)])
    assert ties(workspace) == {"late": "link"}


def test_the_window_and_the_languages_are_settings(workspace):
    options = ["--story-hours", "24", "--story-languages", "EN, de", "--db", str(workspace.path)]
    assert "in en, de for 24 hours" in CliRunner().invoke(app, ["settings", *options]).output
    posts = [post(lang or "unknown", LINK, 2, lang=lang) for lang in ("en-GB", "fr", "")]
    stated = [post("stated", "Hm", 25, story="ferry"), post("late too", "Hm", 26, story="ferry")]
    workspace.add([GIVEN, *posts, *stated, post("late", LINK, 26)])
    assert list(ties(workspace)) == ["en-GB", "unknown", "stated"]
    refused = CliRunner().invoke(app, ["settings", "--story-languages", "English"])
    assert "'english' is not a language code" in str(refused.exception)


def test_a_removed_story_does_not_come_back(workspace):
    workspace.add(covered("ferry"))
    workspace.unwatch(workspace.stories.rising()[0].target.id)
    workspace.add([*covered("ferry", 1, "defg"), post("p", f"{EVENTS['ferry']} {LINK}", 2)])
    assert workspace.targets() == workspace.assessments() == []


def test_quiet_stories_are_let_go_unless_they_were_judged(workspace):
    workspace.add([*covered("ferry"), *covered("comet"), post("p", LINK, 1)])
    [(ferry, _)] = [(each.target, each.document) for each in workspace.assessments()]
    workspace.judge(ferry, "p", "vital")
    workspace.add([post(f"{day}", "Hm", 24 * day) for day in (50, 100, 150)])
    assert [target.id for target in workspace.targets()] == [ferry]
    assert (
        workspace._store.database.connection.execute("SELECT * FROM open_stories").fetchall() == []
    )
    assert [each.id for each in workspace.stories.get(ferry).cited] == ["p"]


@pytest.mark.parametrize("removed", [False, True])
def test_an_article_that_is_taken_back_leaves_no_text_in_its_story(workspace, removed):
    workspace.add(covered("ferry"))
    [story] = workspace.stories.rising()
    if removed:
        workspace.unwatch(story.target.id)
    happen(workspace, Deletion(story.lead.document))
    [(record,)] = workspace._store.database.connection.execute("SELECT record FROM targets")
    assert story.headline not in record
    assert story.target.articles[0].text not in record
    assert story.target.articles[1].text in record
    assert len(workspace.targets()) == (not removed)


def test_picks_differ_from_each_other_and_from_what_is_cited(workspace):
    same = [post(f"echo {n}", f"Ferry Osprey aground off Skarn {LINK}", 2) for n in range(5)]
    others = [
        post("pilot", f"The pilot had warned about silt since March {LINK}", 3),
        post("insurer", f"Its insurer withdrew cover last winter {LINK}", 3),
        post("insurer again", f"Wow, the insurer withdrew cover last winter {LINK}", 3),
        post("bare", LINK, 3),
    ]
    workspace.add([GIVEN, *same, *others])
    workspace.judge("ferry", "insurer", "vital")
    picks = workspace.stories.get("ferry").picks
    assert sorted(pick.entry.document.id.split()[0] for pick in picks) == ["echo", "pilot"]
    assert max(pick.echoes for pick in picks) == 4


def test_picks_take_in_likes_and_replies_but_scores_at_arrival_do_not(workspace):
    texts = {f"p{n}": f"{' '.join(filler(n, 8))} {LINK}" for n in range(150)}
    workspace.add([GIVEN, *(post(id, text, 2) for id, text in texts.items())])
    at_arrival = workspace.assessments()
    liked, answered = sorted(at_arrival[:80], key=lambda each: each.score)[:2]
    happen(workspace, *(Like(f"fan {n}", liked.document, at(3)) for n in range(3_000)))
    replies = [
        post(f"r{n}", "", 3, reply_to=answered.document, author=f"{n % 2}") for n in range(4)
    ]
    workspace.add(replies)
    picks = {p.entry.document.id: p for p in workspace.stories.get("ferry", picks=200).picks}
    assert next(iter(picks)) == liked.document
    assert (picks[liked.document].likes, picks[answered.document].replies) == (3_000, 2)
    assert picks[answered.document].score > picks[answered.document].entry.score
    assert workspace.assessments()[:150] == at_arrival


def test_stories_with_no_text_no_posts_or_one_author_work(workspace):
    bare = Target("bare", "story", "…", articles=(Article(), Article("https://bare.example/1")))
    alone = [post(f"p{n}", "", n, author="me", links=("https://bare.example/1",)) for n in range(3)]
    empty = article("comet", "a", 4, text="", title="?", url="")
    workspace.add([bare, Target("lonely", "story", "Nothing yet"), *alone, empty])
    first, second = workspace.stories.rising()
    assert (first.target.id, first.posts, len(first.picks)) == ("bare", 3, 1)
    assert (second.lead, second.picks) == (None, ())
    workspace.watch("Ada")
    with pytest.raises(InputError, match="not a story"):
        workspace.stories.get("Ada")


def test_the_command_lists_stories_with_their_picks(workspace):
    witness = post("p", f"I saw \x1b[2J it {LINK}", 1, account=Account(handle="ann"), likes=7)
    workspace.add([*covered("ferry"), witness])
    shown = CliRunner().invoke(app, ["stories", "--db", str(workspace.path)]).output
    for part in ("ferry Osprey aground", "rising +", "3 sources", "ann: I saw", "7 likes"):
        assert part in shown
    assert "\x1b" not in shown


def test_batches_restarts_and_the_future_change_nothing(tmp_path, workspace):
    rng, documents = random.Random(1), []
    for number in range(150):
        event, site = f"event{number // 25 + rng.randrange(2)}", rng.choice("abcdefgh")
        told = article(event, site, 20 * number)
        if rng.random() < 0.4:
            documents.append(replace(told, id=str(number)))
        else:
            text = rng.choice([told.url, told.title, "Hm"])
            documents.append(post(str(number), text, 20 * number, reply_to=str(number - 2)))
    stream = Stream([], documents, [], "ignore")
    whole, cut = stream.write(tmp_path / "whole"), stream.until(at(1_500)).write(tmp_path / "cut")
    with (whole / "dataset.toml").open("a") as settings:
        settings.write("form_stories = true\n")
    joined = list(replay_stories(whole))
    assert len({each.story for each in joined}) == 7
    assert list(replay_stories(whole, batch_size=1)) == joined
    earlier = list(replay_stories(cut))
    assert earlier == joined[: len(earlier)]
    for start in range(0, 150, 7):
        workspace.add(documents[start : start + 7])
    assert len(workspace.assessments()) > 30
    assert workspace.assessments() == list(replay(whole))


def test_real_news_is_gathered_as_people_grouped_it(shared, tmp_path):
    folder, run = shared / "data" / "news-events", tmp_path / "run.jsonl"
    write_lines(run, replay_stories(folder))
    scored = subprocess.check_output([sys.executable, shared / "tools" / "score.py", folder, run])
    assert json.loads(scored)["bcubed_f1"] >= 0.9


@pytest.mark.parametrize("at_once", [True, False])
def test_posts_from_before_the_first_article_join_its_story(workspace, at_once):
    on_topic = "ferry Osprey aground Skarn harbour, lifeboat out"
    posts = [
        post("old", on_topic, -30),
        post("link", "Look at this", -0.5, links=(LINK,)),
        post("words", on_topic, -0.4),
        post("both", on_topic, -0.3, links=(LINK,)),
        post("other", "I missed the ferry again", -0.2),
    ]
    comet = post("comet", "comet Velt tail through my telescope", 1)
    documents = [*posts, *covered("ferry"), comet, *covered("comet", 2)]
    for some in [documents] if at_once else ([each] for each in documents):
        happen(workspace, *some)
    expected = {"link": "link", "words": "similar", "both": "link", "comet": "similar"}
    assert ties(workspace) == expected
