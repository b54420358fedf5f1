import json

import msgspec
import pytest

from tests.support.pages import MARKDOWN, NAME, TEXTS, news

pytestmark = pytest.mark.slow


def test_from_a_site_to_a_patch(cli, tmp_path):
    (tmp_path / "site").mkdir()
    (page := tmp_path / "site/ilse.md").write_text(MARKDOWN)
    (tmp_path / "news.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(map(news, TEXTS)))
    assert "nothing is watched yet" in cli("watch", "add-site", "site").stderr
    assert "7 sentences" in cli("watch", "add", NAME, "--page", page).stdout
    cli("import", "news.jsonl")
    assert "New, for the section Honours." in cli("inbox").stdout

    *_, honours, _ = json.loads(cli("updates", NAME, "--json").stdout)["sections"]
    [id] = [update["id"] for update in honours["updates"] if update["kind"] == "add"]
    assert "+“On Friday she won" in cli("updates", NAME, "--accept", id).stdout
    cli("updates", NAME, "--accept", id, "--whole", "--out", page, status=1)
    assert page.read_text() == MARKDOWN

    page.unlink()
    assert "No such file" in cli("follow", "--once").stderr
    assert "last good version" in cli("status").stdout
