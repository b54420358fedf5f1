"""Folders, archives and pipes, and the three commands that read them."""

import gzip
import io
import json
import os
import re
import tarfile
import zipfile

import pytest
from typer.testing import CliRunner

from citeworthy import InputError
from citeworthy.cli import app
from citeworthy.formats import streams
from citeworthy.formats.detection import recognise
from citeworthy.formats.reading import Reading
from tests.support.samples import (
    PUBLIC,
    SEEN,
    activity,
    commit,
    item,
    json_lines,
    outbox,
    page,
    read_all,
    rss,
    status,
    tweet,
    x_table,
)
from tests.support.servers import Server

TWEETS = x_table("tweets", "tweet", *(tweet(n, f"Tide {n}") for n in (5, 3, 1)))
FILES = {
    "data_files/tweets.js": TWEETS,
    "empty.html": "<html><body></body></html>",
    "empty_files/advert.html": page(),
    "data/tweets_media/1.jpg": "a picture",
    "__MACOSX/data/._tweets.js": "\0",
    "Your archive.html": page(),
    "outbox.json": outbox(activity(1, [PUBLIC])),
    "package.json": '{"name": "viewer", "version": "1", "main": "a.js"}',
    "README.txt": "name\nis what this file begins with",
}


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(content.encode())
            archive.addfile(member, io.BytesIO(content.encode()))
    return data.getvalue()


def run(*arguments, given=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), input=given, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


def printed(result, field):
    return [json.loads(line)[field] for line in result.stdout.splitlines()]


def arrivals(workspace):
    with workspace._store.database.reading():
        rows = workspace._store.database.connection.execute(
            "SELECT id FROM documents ORDER BY rowid"
        )
        return [id for (id,) in rows]


@pytest.mark.parametrize("pack", [None, zipped, tarred])
def test_a_folder_or_archive_gives_what_its_files_hold(tmp_path, pack):
    path = tmp_path / "saved"
    for name, content in {} if pack else FILES.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(content)
    found, problems, notes = read_all(path, pack and pack(FILES))
    assert ([each.text for each in found], problems) == (
        ["Tide 5", "Tide 3", "Tide 1", "Post 1"],
        [],
    )
    assert notes[0].endswith("with no records: README.txt, package.json")


def test_text_that_is_not_utf8_in_an_array_is_told_with_its_line(tmp_path):
    array = '[{"id": 1, "time": "2024-01-01", "text": "a"},\n{"id": 2, "date": 1e9, "text": "é"}]'
    found, [problem], _ = read_all(tmp_path / "in", array.encode("latin-1"))
    assert ([each.id for each in found], problem.line) == (["1"], 2)
    assert "not UTF-8" in problem.cause


def test_a_workspace_is_not_read_as_a_stream(workspace):
    workspace.close()
    with pytest.raises(InputError, match="holds a whole workspace"):
        read_all(workspace.path)


def test_a_bad_file_in_a_folder_costs_only_itself(tmp_path):
    (tmp_path / "a.csv").write_text("id,time,text\n1,01/02/2024,a\n")
    with pytest.raises(InputError, match="no file in"):
        read_all(tmp_path)
    (tmp_path / "b.xml").write_text(rss(item()))
    found, [problem], _ = read_all(tmp_path)
    assert len(found) == 1
    assert "a.csv, line 2: the date '01/02/2024' is ambiguous" in problem.cause


@pytest.mark.parametrize(
    "content",
    [
        "id,time,text\n1,01/02/2024,Tide 5\n2,13/02/2024,Tide 3\n3,14/02/2024,Tide 1\n",
        gzip.compress(TWEETS.encode()),
        zipped({"tweets.js": TWEETS}),
        tarred({"tweets.js": TWEETS}),
        rss(*(item(description=f"Tide {n}") for n in (1, 3, 5))),
    ],
    ids=["csv", "gzip", "zip", "tar", "feed"],
)
def test_standard_input(content):
    assert printed(run("convert", "-", given=content), "text") == ["Tide 5", "Tide 3", "Tide 1"]


def test_a_pipe_is_read_as_it_comes_and_not_kept():
    content = json_lines(*({"id": n, "time": "2024-01-01", "text": "a" * 999} for n in range(999)))
    given = io.BytesIO(content.encode())
    pipe = streams.Pipe("pipe", given)
    records = recognise(pipe, Reading()).read()
    assert next(records)[1].id == "0"
    assert given.tell() < len(content) / 3
    assert len(list(records)) == 998
    assert len(pipe.read_at(len(content) // 2, 1)) == 0


def test_what_swells_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "ALWAYS_UNPACKED", 200_000)
    monkeypatch.setattr(streams, "HIGHEST_RATIO", 10)
    content = json_lines(tweet(1, "a" * 999)) * 999
    found, [problem], _ = read_all(tmp_path / "in", gzip.compress(content.encode()))
    assert 0 < len(found) < 300
    assert "unpacks to over 10 times its size" in problem.cause
    with pytest.raises(InputError, match="unpacks to over 10 times its size"):
        read_all(tmp_path / "in", zipped({"a": content}))
    with pytest.raises(InputError, match="an archive within an archive"):
        read_all(tmp_path / "in", zipped({"a.zip": zipped({"a": TWEETS})}))


def test_a_small_cut_gzip_file_keeps_what_came_before(tmp_path):
    content = json_lines(*(tweet(n, str(n**30)) for n in range(50)))
    found, [problem], _ = read_all(tmp_path / "in", gzip.compress(content.encode())[:-100])
    assert len(found) == problem.line - 1 > 40


def test_convert_prints_other_records_on_request():
    capture = json_lines(
        commit("feed.post", {"text": "a"}), commit("graph.follow", {"subject": "b"})
    )
    assert printed(run("convert", "--records", "follows", given=capture), "followee") == ["b"]
    assert "left out follows, which are not documents: 1" in run("convert", given=capture).stderr


def test_scan_reads_a_folder_with_named_columns(tmp_path):
    (tmp_path / "targets.csv").write_text("name,message\nTide,Watch it\n")
    (tmp_path / "export.csv").write_text("No,Posted,Message\n8,2024-01-01,High tide\n")
    (tmp_path / "tweets.js").write_text(TWEETS)
    columns = ["--column", "id=No", "--column", "time=Posted", "--column", "text=Message"]
    columns += ["--column", "author=By"]
    result = run("scan", "--targets", tmp_path / "targets.csv", *columns, tmp_path)
    assert "no file begins with a column 'by'" in result.stderr
    assert printed(result, "document") == ["8", "5", "3", "1"]
    with pytest.raises(InputError, match="is one of the inputs"):
        run(
            "scan", "--targets", tmp_path / "targets.csv", "--out", tmp_path / "tweets.js", tmp_path
        )


def test_files_that_list_the_newest_first_are_imported_oldest_first(tmp_path, workspace):
    folder = tmp_path / "saved"
    folder.mkdir()
    (folder / "tweets.js").write_text(TWEETS)
    (folder / "targets.csv").write_text("name\nTide\n")
    (folder / "likes.csv").write_text("account,document\n7,1\n")
    (folder / "rows.csv").write_text("id,time,text\n6,2025-06-01 00:06,a\n2,2025-06-01 00:02,b\n")
    entries = (item(guid=f"urn:{n}", pubDate=f"1 Jun 2025 00:0{n} GMT") for n in (7, 4))
    (folder / "feed.xml").write_text(rss(item(guid="urn:8"), *entries))
    os.utime(folder / "feed.xml", (0, SEEN.timestamp() + 3600))
    first = workspace.import_files(folder)
    assert arrivals(workspace) == ["1", "2", "3", "urn:4", "5", "6", "urn:7", "urn:8"]
    assert "likes read: 1" in first.notes
    assert not any("older than one" in note for note in first.notes)
    second = workspace.import_files(folder)
    assert (first.documents, second.documents, second.unchanged) == (8, 0, 9)


def test_a_later_copy_of_a_feed_revises_a_document_and_its_judgment_stays(tmp_path, workspace):
    path, link = tmp_path / "feed.xml", "https://gazette.test/tide"
    workspace.watch("Tide")
    path.write_text(rss(item("Tide turns", guid="a", link=link, pubDate="1 Jun 2025")))
    workspace.import_files(path)
    workspace.judge("Tide", link, "vital")
    path.write_text(rss(item("Tide has turned", guid="b", link=link, pubDate="1 Jun 2025")))
    assert workspace.import_files(path).revised == 1
    assert (workspace.status().documents, workspace.status().judged["vital"]) == (1, 1)


def test_a_capture_keeps_its_order_among_other_files(tmp_path, workspace):
    post = commit("feed.post", {"text": "Tide", "createdAt": "2025-06-01T00:01:30Z"})
    (tmp_path / "capture").write_text(json_lines(post, commit("feed.post", operation="delete")))
    (tmp_path / "tweets.js").write_text(TWEETS)
    report = workspace.import_files(tmp_path / "capture", tmp_path / "tweets.js")
    assert (report.documents, report.deleted) == (4, 1)


def test_importing_opml_adds_its_feeds_once(tmp_path, workspace):
    opml = '<opml><body><outline text="Gazette" xmlUrl="http://127.0.0.1:9/rss"/></body></opml>'
    (tmp_path / "feeds.opml").write_text(opml)
    assert workspace.import_files(tmp_path / "feeds.opml").notes == ["feeds added as sources: 1"]
    assert workspace.import_files(tmp_path / "feeds.opml").notes == ["feeds added as sources: 0"]
    assert len(workspace.sources.list()) == 1


def test_a_list_of_feeds_that_lay_in_a_folder_cannot_lead_to_a_local_address(tmp_path, workspace):
    (tmp_path / "saved").mkdir()
    with Server() as server:
        server["/"] = rss(item())
        (tmp_path / "saved/a.opml").write_text(f'<opml><outline xmlUrl="{server.url}/"/></opml>')
        workspace.import_files(tmp_path / "saved")
        assert (bool(workspace.sources.follow(once=True).failing), server.requests) == (True, [])
        workspace.sources.add(server.url + "/")
        assert workspace.sources.follow(once=True).documents == 1


def test_a_feeds_summary_never_replaces_the_saved_article(tmp_path, workspace):
    link = "https://gazette.test/a"
    (tmp_path / "page").write_text(page(head=f'<link rel="canonical" href="{link}">'))
    times = {"pubDate": "2024-02-13 10:00", "updated": "2024-02-13 11:00"}
    entry = item("Dredging agreed", link=link, description="In brief", **times)
    (tmp_path / "feed").write_text(rss(entry))
    for name in ("page", "feed"):
        workspace.import_files(tmp_path / name)
    assert "harbour board" in workspace.document(link).text


@pytest.mark.parametrize("end", [30_720 + 100, 40_000])
def test_a_cut_tar_gives_the_whole_files_before_the_break(tmp_path, end):
    table = "id,time,text\n1,2024-01-01,".ljust(30_720 - 512, "a")
    cut = gzip.decompress(tarred({"a.csv": table, "b.csv": table}))[:end]
    for content in (cut, gzip.compress(cut)[:-8]):
        [_], [problem], _ = read_all(tmp_path / "in", content)
        assert re.search(r"the rest of .* cut off .* at ./[ab].csv", problem.cause)


def test_a_cut_zip_in_a_folder_costs_only_itself(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped(FILES)[:-50])
    (tmp_path / "b.xml").write_text(rss(item()))
    [_], [problem], _ = read_all(tmp_path)
    assert "a.zip: the zip archive is cut off" in problem.cause


def test_a_mastodon_reply_finds_its_parent_in_another_file(tmp_path):
    for number in (3, 2, 1):
        toot = status(number, in_reply_to_id=str(number - 1) if number > 1 else None)
        (tmp_path / f"page{4 - number}.json").write_text(json.dumps([toot]))
    (third, second, first), *_ = read_all(tmp_path)
    assert (third.reply_to, second.reply_to, third.thread) == (second.id, first.id, first.id)


@pytest.mark.parametrize(
    ("row", "field", "value"),
    [
        ({"id": 1, "created_at": "2020-01-01", "date": "2025-06-01", "text": ""}, "time", SEEN),
        ({"id": 1, "time": "2020-01-01", "text": "a", "repost_of": False}, "text", "a"),
        ({"name": "Ada", "screen_name": "ada", "banned": False}, "name", "Ada"),
        ({"target": "a", "document": "1", "grade": "vital", "post": {}}, "grade", "vital"),
    ],
)
def test_a_field_of_the_users_own_does_not_change_a_record(tmp_path, row, field, value):
    [record], *_ = read_all(tmp_path / "in", json_lines(row))
    assert getattr(record, field) == value


@pytest.mark.parametrize("order", [("own", "submitted"), ("submitted", "own")])
def test_a_submitted_article_is_the_one_in_its_publishers_feed(tmp_path, workspace, order):
    link, thread = "https://gazette.test/a", "https://news.ycombinator.com/item?id=1"
    own = item("Tide turns", link=link, description="It is low.", pubDate="1 Jun 2015")
    submitted = item("Low water (2015)", link=link, comments=thread, pubDate="1 Jun 2025")
    (tmp_path / "own").write_text(rss(own))
    (tmp_path / "submitted").write_text(rss(submitted, home="https://news.ycombinator.com"))
    for name in order:
        workspace.import_files(tmp_path / name)
    cited = workspace.publishing.references.get(link).fields
    assert (cited["title"], cited["date"]) == ("Tide turns", "2015-06-01")
    assert workspace.status().documents == 2
