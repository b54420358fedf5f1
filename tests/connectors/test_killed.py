"""`kill -9` in the midst of a feed, a Mastodon timeline and an X search. Bluesky has its own."""

import subprocess
import sys

import pytest

from citeworthy import SourceOptions
from tests.support.servers import Answer, Server, wait_until
from tests.support.services import Mastodon, X, item, kept, rss

pytestmark = pytest.mark.slow

HASTY = (
    "from citeworthy.connectors import articles; articles.PAUSE = 0\n"
    "from citeworthy.cli import app; app()"
)


def test_a_kill_loses_and_doubles_nothing(workspace, monkeypatch):
    monkeypatch.setenv("CITEWORTHY_X_TOKEN", "s3cret")
    monkeypatch.setattr("citeworthy.connectors.articles.PAUSE", 0.0)
    stalled = []

    def stall(request):
        stalled.append(request.path)
        return Answer(stall=60)

    with Server() as site, Server() as social, Server() as api:
        mastodon, x = Mastodon(social), X(api)
        entries = (
            item(n, link=f"{site.url}/{n}", text=f"Ada Quill {n}", whole=False) for n in range(25)
        )
        site["/feed"], site["/15"] = rss(*entries), (stall, Answer(status=404))
        mastodon.post(1)
        workspace.watch("Ada Quill")
        workspace.sources.add("mastodon", options=SourceOptions(server=social.url))
        workspace.sources.follow(once=True)
        for number in range(2, 101):
            mastodon.post(number)
        x.post(*range(1, 151))
        social["/api/v1/timelines/public"] = mastodon.answer, stall, mastodon.answer
        api["/2/tweets/search/recent"] = x.search, stall, x.search
        workspace.sources.add(site.url + "/feed", options=SourceOptions(local_links=True))
        workspace.sources.add("x", options=SourceOptions(server=api.url, query="ada", cap=50))

        command = [sys.executable, "-c", HASTY, "follow", "--once", "--db", workspace.path]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                wait_until(lambda: len(stalled) == 3)
            finally:
                process.kill()
        assert [each.documents for each in workspace.sources.list()] == [41, 10, 0]
        assert not workspace.sources.follow(once=True).failing

    assert sorted(each.text for each in kept(workspace)) == sorted(
        [f"Ada Quill {n}" for n in range(25)]
        + [f"Toot {n}" for n in range(1, 101)]
        + [f"Post {n}" for n in range(1, 151)]
    )
    assert [each.documents for each in workspace.sources.list()] == [100, 25, 150]
    assert len(workspace.assessments()) == 25
