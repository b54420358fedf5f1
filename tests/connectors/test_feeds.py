import json
import threading
import time

import pytest
from typer.testing import CliRunner

from citeworthy import InputError, NotFoundError, Workspace, WorkspaceError
from citeworthy.cli import app
from citeworthy.model.clock import wall_clock
from citeworthy.model.sources import SourceOptions
from tests.support.servers import Answer, Server, redirect, wait_until
from tests.support.services import following, health, item, kept, rss, texts

BODY = "The council met on Monday and argued at length about the harbour bridge. " * 8
PAGE = f"<html><body><article><h1>Bridge</h1><p>{BODY}</p></article></body></html>"
LOCAL = SourceOptions(local_links=True)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("citeworthy.connectors.articles.PAUSE", 0.0)
    with Server() as running:
        running["/feed"] = rss(item(1))
        yield running


@pytest.fixture
def poll(workspace, server):
    """Adds /feed if there is no source yet, and polls once with these answers."""

    def run(*answers, **options):
        if not workspace.sources.list():
            workspace.sources.add(server.url + "/feed", **options)
        if answers:
            server["/feed"] = answers
        return workspace.sources.follow(once=True)

    return run


def summary(server, number):
    return item(number, link=f"{server.url}/{number}", text="The council met on Mon…", whole=False)


def test_a_feed_is_found_from_its_site(workspace, server):
    server["/"] = '<html><link rel="alternate" type="application/rss+xml" href="/news"></html>'
    server["/news"], server["/plain"], server["/deep/none"] = rss(), "<html>", "<html>"
    added = workspace.sources.add(server.url)
    assert (added.name, added.address) == ("The Daily", server.url + "/news")
    assert workspace.sources.add(server.url + "/plain").address == server.url + "/feed"
    with pytest.raises(InputError, match="already, as source 1"):
        workspace.sources.add(server.url + "/news")
    with pytest.raises(InputError, match="found no feed"):
        workspace.sources.add(server.url + "/deep/none")


def test_a_site_that_is_down_is_added_as_failing_and_searched_later(workspace, server):
    server["/"] = Answer(status=500), "<html>"
    workspace.sources.add(server.url)
    assert health(workspace).state == "failing"
    workspace.sources.follow(once=True)
    assert (health(workspace).state, texts(workspace)) == ("ok", ["Text 1"])


def test_validators_go_back_as_received_and_outlast_a_304(workspace, server, poll):
    validators = {"ETag": 'W/"a"', "Last-Modified": "Sat, 1 Mar 2025 10:00:00 GMT"}
    assert poll(Answer(rss(item(1), item(2)), headers=validators)).documents == 2
    poll(Answer(status=304))
    poll(rss(item(2), item(3)))
    poll()
    sent = [(r.headers["If-None-Match"], r.headers["If-Modified-Since"]) for r in server.requests]
    assert sent[1:] == [(None, None), *[tuple(validators.values())] * 2, (None, None)]
    assert texts(workspace) == ["Text 1", "Text 2", "Text 3"]


@pytest.mark.parametrize(
    "answer",
    [
        Answer(status=429, headers={"Retry-After": "7200"}),
        Answer(rss(), headers={"Cache-Control": "public, max-age=7200"}),
        Answer(rss(more="<ttl>120</ttl>")),
    ],
)
def test_a_publishers_wish_for_rest_holds_across_runs(workspace, server, poll, answer):
    poll(answer)
    poll()
    assert len(server.requests) == 2
    assert health(workspace).next_poll.timestamp() == pytest.approx(time.time() + 7200, abs=60)


def test_only_a_permanent_redirect_to_a_feed_is_saved(workspace, server, poll):
    server["/new"], server["/closed"] = rss(item(1)), "<html>Back soon</html>"
    poll(redirect("/new", 302))
    assert poll(redirect("/closed", 301)).failing == ("The Daily",)
    assert health(workspace).source.address == server.url + "/feed"
    poll(redirect("/new", 301))
    assert (health(workspace).source.address, health(workspace).state) == (
        server.url + "/new",
        "ok",
    )
    assert texts(workspace) == ["Text 1"]


def test_a_failing_feed_backs_off_and_one_that_is_gone_is_paused(workspace, poll):
    poll()
    waits = []
    for _ in range(2):
        poll(Answer(rss(item(2)), drop=True))
        waits.append(health(workspace).next_poll.timestamp() - time.time())
    assert waits == pytest.approx([300, 600], abs=30)
    assert health(workspace).last_success and "broke off" in health(workspace).error
    poll(Answer(status=410))
    assert health(workspace).state == "paused" and "410" in health(workspace).error


def test_changed_entries_are_revisions_and_keep_their_judgments(workspace, server, poll):
    workspace.watch("Text", id="t")
    link = server.url + "/1"
    poll(rss(item(1, link=link), item(2, dated=False)))
    first = kept(workspace)
    workspace.judge("t", first[0].id, "vital")
    followed = poll(rss(item(1, title="Better", guid="other", link=link), item(2, dated=False)))
    assert (followed.documents, followed.revised) == (0, 1)
    assert [each.title for each in kept(workspace)] == ["Better", "Title 2"]
    assert kept(workspace)[1] == first[1]
    status = health(workspace)
    assert (status.documents, status.candidates, status.cited, status.cited_share) == (2, 2, 1, 0.5)


def test_a_link_that_is_reused_for_another_article_loses_neither(workspace, server, poll):
    for number, text in enumerate(["Sun all day", "Storms by night"], 1):
        poll(rss(item(number, link=server.url + "/today", text=text)))
    assert texts(workspace) == ["Sun all day", "Storms by night"]


def test_a_summary_is_filled_in_where_robots_txt_allows(workspace, server, poll):
    server["/robots.txt"] = "User-agent: citeworthy\nDisallow: /2\nDisallow: /hidden"
    server["/1"], server["/2"], server["/3"] = PAGE, PAGE, redirect("/hidden")
    server["/4"] = Answer(status=500), PAGE
    entries = [summary(server, number) for number in (1, 2, 3, 4)]
    poll(rss(*entries), options=LOCAL)
    assert texts(workspace) == [BODY.strip(), *["The council met on Mon…"] * 3]
    assert "robots.txt" in health(workspace).notice
    assert poll(Answer(status=304)).revised == 1
    poll(rss(*entries))
    assert texts(workspace)[::3] == [BODY.strip()] * 2
    assert [len(server.asked(path)) for path in ("/1", "/2", "/hidden", "/4")] == [1, 0, 0, 2]


def test_an_article_outlasts_an_edit_at_which_its_page_was_down(workspace, server, poll):
    server["/1"] = PAGE, Answer(status=500), PAGE
    poll(rss(summary(server, 1)), options=LOCAL)
    poll(rss(summary(server, 1).replace("Title", "Headline")))
    poll()
    assert [(each.title, each.text) for each in kept(workspace)] == [("Headline 1", BODY.strip())]


def test_nothing_is_fetched_while_robots_txt_cannot_be_had(server, poll):
    server["/robots.txt"], server["/1"] = Answer(status=503), PAGE
    poll(rss(summary(server, 1)), options=LOCAL)
    assert not server.asked("/1")


def test_a_link_in_a_feed_never_leads_to_a_local_host(workspace, server, poll):
    poll(rss(summary(server, 1)))
    assert {request.path for request in server.requests} == {"/feed"}
    assert "private or local" in health(workspace).notice
    workspace.sources.add(server.url + "/feed", options=LOCAL)
    with Server() as other:
        server["/2"] = redirect(other.url + "/inside")
        poll(rss(summary(server, 2), summary(other, 3)))
    assert (len(server.asked("/2")), other.requests) == (1, [])


def test_one_request_at_a_time_to_a_host(workspace, server):
    busy, overlaps = threading.Lock(), []

    def answer(_):
        overlaps.append(busy.locked())
        with busy:
            time.sleep(0.02)
        return rss()

    server["*"] = answer
    outlines = "".join(f'<outline text="F{n}" xmlUrl="{server.url}/f{n}"/>' for n in range(5))
    opml = f"<opml><body>{outlines}</body></opml>".encode()
    assert [len(workspace.sources.add_opml(opml)) for _ in range(2)] == [5, 0]
    workspace.sources.follow(once=True)
    assert overlaps == [False] * 5


def test_following_sees_new_sources_and_no_stalled_one_holds_it_up(workspace, server):
    with Server() as stalled, following(workspace):
        stalled["/"] = rss(), Answer(stall=60)
        workspace.sources.add(stalled.url)
        wait_until(lambda: len(stalled.requests) == 2)
        workspace.sources.add(server.url + "/feed")
        wait_until(lambda: health(workspace, 1).state == "ok", 20)
        with Workspace(workspace.path) as second, pytest.raises(WorkspaceError, match="already"):
            second.sources.follow(once=True)
    assert (health(workspace).state, texts(workspace)) == ("new", ["Text 1"])


def test_the_commands(server, tmp_path):
    def run(*arguments, status=0):
        result = CliRunner().invoke(app, arguments)
        assert result.exit_code == status, result.exception
        return result.output

    opml = tmp_path / "feeds.xml"
    opml.write_text(f'<opml><outline text="Broken" xmlUrl="{server.url}/none"/></opml>')
    assert "Source 1 is The Daily" in run("source", "add", server.url + "/feed")
    assert "1 new feed" in run("source", "add", str(opml))
    assert "1 new document" in run("follow", "--once", status=1)
    shown = run("status")
    assert "1 ok, 1 failing" in shown and "cause: 127.0.0.1 answered 404" in shown
    assert json.loads(run("status", "--json"))["sources"][0]["last_success"]
    run("source", "pause", "broken")
    run("follow", "--once")
    run("source", "resume", "2")
    run("source", "remove", server.url + "/feed")
    assert json.loads(run("source", "list", "--json"))["state"] == "failing"
    assert "0 documents, 0 matched" in run("source", "list")


@pytest.mark.parametrize(
    ("address", "options", "complaint"),
    [
        ("blusky", {}, "not a web address"),
        ("file:///notes.xml", {}, "not a web address"),
        ("http://127.0.0.1:9", {"tag": "a"}, "tag is not for a feed"),
        ("http://127.0.0.1:9", {"every": 0}, "every"),
        ("mastodon", {}, "its Mastodon server"),
        ("mastodon", {"server": "127.0.0.1:9", "list": "1"}, "needs your token"),
        ("mastodon", {"server": "127.0.0.1:9", "token_env": "s3-cret"}, "not the token$"),
        ("x", {"server": "127.0.0.1:9", "query": "a"}, "--cap"),
        ("x", {"server": "127.0.0.1:9", "query": "a", "cap": 5, "token_env": "UNSET"}, "no token"),
    ],
)
def test_what_cannot_be_followed_is_refused(workspace, address, options, complaint):
    with pytest.raises(InputError, match=complaint):
        workspace.sources.add(address, options=SourceOptions(**options))
    with pytest.raises(NotFoundError):
        workspace.sources.remove(1)


def test_a_batch_that_fails_to_commit_moves_no_cursor(workspace, poll, monkeypatch):
    def fail(*_):
        raise RuntimeError("out of order")

    with monkeypatch.context() as patch:
        patch.setattr("citeworthy.store.sources.SourceTables.put_cursor", fail)
        assert poll().failing
    assert (texts(workspace), "out of order" in health(workspace).error) == ([], True)
    assert (poll().documents, health(workspace).state) == (1, "ok")


@pytest.mark.parametrize("status", [403, 500])
def test_a_new_headline_keeps_an_article_that_cannot_be_had_again(workspace, server, poll, status):
    server["/1"] = PAGE, Answer(status=status), PAGE.replace("Monday", "Sunday")
    poll(rss(summary(server, 1)), options=LOCAL)
    poll(rss(summary(server, 1).replace("Title 1", "Bridge row")))
    assert [(each.title, each.text) for each in kept(workspace)] == [("Bridge row", BODY.strip())]
    poll()
    assert ("Sunday" in texts(workspace)[0]) == (status == 500)


def add_rationed_feeds(workspace, server, seconds):
    """Three feeds on a host that, like Reddit, allows one request in so many seconds."""
    free = [0.0]

    def answer(request):
        is_allowed = wall_clock.now() >= free[0]
        free[0] = wall_clock.now() + seconds if is_allowed else free[0]
        left = str(int(free[0] - wall_clock.now()))
        limits = {"x-ratelimit-remaining": "0.0", "x-ratelimit-reset": left}
        return Answer(rss(item(int(request.path[1:]))), 200 if is_allowed else 429, limits)

    server["*"] = answer
    outlines = "".join(f'<outline text="F{n}" xmlUrl="{server.url}/{n}"/>' for n in range(3))
    workspace.sources.add_opml(f"<opml><body>{outlines}</body></opml>".encode())
    return free


def test_one_run_waits_out_a_short_rate_limit_for_each_feed(workspace, server):
    add_rationed_feeds(workspace, server, 0.5)
    server["/0"] = Answer(status=429, headers={"x-ratelimit-reset": "0"}), rss(item(0))
    assert workspace.sources.follow(once=True).failing == ()
    assert (sorted(texts(workspace)), len(server.requests)) == (["Text 0", "Text 1", "Text 2"], 4)


def test_feeds_take_turns_at_a_host_with_a_long_rate_limit(workspace, server):
    free = add_rationed_feeds(workspace, server, 600)
    for _ in range(4):
        free[0] = 0.0
        assert workspace.sources.follow(once=True).failing == ()
    assert [request.path for request in server.requests] == ["/0", "/1", "/2", "/0"]


@pytest.mark.parametrize(
    ("shown", "text"),
    [
        ("We use cookies to make this site work. You may withdraw your consent. " * 5, ""),
        ("Tämä sivusto käyttää evästeitä, ja voit muuttaa asetuksia milloin vain. " * 5, ""),
        (BODY, BODY),
    ],
    ids=["wall", "unknown wall", "article"],
)
def test_fetching_never_loses_what_the_feed_said(workspace, server, poll, shown, text):
    said = "Ilse Varnholt argued with the council about the harbour bridge."
    server["/1"] = PAGE.replace(BODY, shown)
    poll(rss(item(1, link=f"{server.url}/1", text=said)), options=LOCAL)
    assert texts(workspace) == [f"{said}\n\n{text}".strip()]


def test_a_submitted_article_has_its_own_author_and_date_and_is_fetched_once(
    workspace, server, poll
):
    def feed(points):
        return rss(
            f"<item><title>Bridge (2015)</title><link>{server.url}/1</link><author>sam</author>"
            "<comments>https://forum.test/9</comments><description>&lt;p>Comments URL: "
            f"https://forum.test/9&lt;p>Points: {points}</description></item>"
        )

    head = '<meta name="author" content="Ada Quill"><meta name="pubdate" content="2015-06-01">'
    server["/1"] = PAGE.replace("<body>", f"<head>{head}</head><body>")
    poll(feed(3), options=LOCAL)
    poll(feed(80))
    cited = workspace.publishing.references.get(f"{server.url}/1").fields
    assert (cited["authors"], cited["date"]) == ("Quill, Ada", "2015-06-01")
    assert workspace.publishing.references.get("https://forum.test/9").fields["authors"] == "sam"
    assert [request.path for request in server.requests].count("/1") == 1


def items(first, last, **fields):
    return [item(number, **fields) for number in range(first, last + 1)]


def minutes_to_next_poll(workspace):
    return round((health(workspace).next_poll.timestamp() - wall_clock.now()) / 60)


@pytest.mark.parametrize("dated", [True, False])
def test_a_feed_that_turned_over_reports_a_gap_and_is_polled_sooner(workspace, poll, dated):
    poll(rss(*items(1, 6, dated=dated)))
    poll(rss(*items(5, 10, dated=dated)))
    assert (health(workspace).notice, minutes_to_next_poll(workspace)) == ("", 60)
    pinned = [item(5)] * dated
    poll(rss(*pinned, *items(20, 25, dated=dated)))
    assert minutes_to_next_poll(workspace) == 2
    poll(rss(*items(21, 26, dated=dated)))
    assert "may be missing" in health(workspace).notice


@pytest.mark.parametrize("is_wordpress", [True, False])
def test_older_pages_close_a_gap(workspace, server, poll, is_wordpress):
    def page(request):
        number = int(request.query.get("paged", 1))
        more = f'<link xmlns="http://www.w3.org/2005/Atom" rel="next" href="?paged={number + 1}"/>'
        more = "<generator>https://wordpress.org/?v=6.7</generator>" if is_wordpress else more
        return rss(*items(31 - 5 * number, 35 - 5 * number), more=more)

    poll(rss(*items(8, 12)))
    poll(page)
    assert {f"Text {number}" for number in range(8, 31)} == set(texts(workspace))
    assert (health(workspace).notice, len(server.requests)) == ("", 6)


def test_a_busy_feed_is_polled_before_half_of_it_is_replaced(workspace, poll, monkeypatch):
    monkeypatch.setattr("tests.support.services.START", wall_clock.utc())
    poll(rss(*(item(-minutes / 60) for minutes in range(30, 0, -2))))
    assert minutes_to_next_poll(workspace) == 16


def test_a_check_shows_what_would_be_read_and_stores_nothing(server, tmp_path):
    server["/"], server["/2"] = "<html>", PAGE
    server["/feed"] = rss(summary(server, 1), summary(server, 2), summary(server, 3), item(4))
    arguments = ["source", "check", server.url, "--local-links", "--limit", "3"]
    shown = CliRunner().invoke(app, arguments).output
    assert f"The Daily, at {server.url}/feed, would be read every 60 minutes" in shown
    reasons = [line.partition(", ")[2] for line in shown.splitlines() if "text:" in line]
    assert reasons == [
        "the feed's, which is taken to be whole",
        "the feed's summary, since 127.0.0.1 answered 404 Not Found",
        "its page's, since the feed has only a summary",
    ]
    assert (server.asked("/1"), list(tmp_path.iterdir())) == ([], [])
