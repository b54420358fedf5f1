"""What the inbox hides, it counts, and a search finds it: in the terminal, the API and the desk."""

import json

import httpx
import pytest
from typer.testing import CliRunner

from citeworthy.cli import app
from tests.ranking.test_namesakes import mixed
from tests.support.desks import serving
from tests.support.streams import ADA
from tests.workspace.test_backlog import NEW, OLD, news


@pytest.fixture
def marked(workspace):
    """Nine of twenty articles on a namesake are marked, and the other eleven hidden."""
    mixed(workspace)
    for number in range(0, 18, 2):
        workspace.judge("v", str(number), "garbage")
    return workspace


def test_the_terminal_counts_and_finds_hidden_entries(marked):
    def inbox(*options):
        return CliRunner().invoke(app, ["inbox", "-n", "99", "--db", str(marked.path), *options])

    assert "something else: 11." in inbox().stdout
    assert len(inbox("--json").stdout.splitlines()) == 20
    found = inbox("--json", "--search", "Verhel")
    grades = [json.loads(line)["grade"] for line in found.stdout.splitlines()]
    assert (len(grades), grades.count("garbage"), found.stderr) == (31, 11, "")


def test_the_desk_counts_and_finds_hidden_entries(marked):
    with serving(marked.path) as url, httpx.Client(base_url=url) as desk:
        assert desk.get("/api/hidden").json() == 11
        assert "11 documents are hidden" in desk.get("/").text
        assert len(desk.get("/api/inbox?limit=99&q=Verhel").json()) == 31
        assert len(desk.get("/api/inbox?limit=99&q=Verhel&at_least=neutral").json()) == 20
        assert desk.delete("/api/judgments?id=9").json() is None
        assert desk.get("/api/hidden").json() == 12


def test_every_screen_agrees_with_the_sidebar_on_what_is_to_judge(workspace):
    workspace.add([ADA, *map(news, (*OLD, *NEW))])
    with serving(workspace.path, is_demo=True) as url:
        for screen in ("watching", "target?id=ada"):
            text = httpx.get(url + screen, timeout=60).text
            assert f'data-count="ada">{len(NEW)}<' in text
            assert f">{len(NEW)} to judge, and {len(OLD)} older<" in text
