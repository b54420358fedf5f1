import gzip
import json
import multiprocessing
import os
import sqlite3
import zipfile
from contextlib import closing

import fsspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from citeworthy import CiteworthyError, Document, InputError, Target, read_records
from citeworthy.cli import app
from citeworthy.formats import blocks, lines
from citeworthy.pipeline.scan import cores
from citeworthy.pipeline.scan import scan as scanning
from citeworthy.pipeline.scan.pieces import Result
from citeworthy.pipeline.scan.scan import Scan
from tests.support.scans import TARGETS, make_documents, make_folder, plainly, scanned
from tests.support.streams import ADA, doc, write_lines


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "HEAD", 70)
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 300)


@pytest.fixture
def eager(monkeypatch, small_blocks):
    """Small files are shared among processes as large ones are."""
    monkeypatch.setattr(cores, "SECONDS_ALONE", 0)
    monkeypatch.setattr(scanning, "LARGEST_UNSHARED", 3_000)


def run(*arguments, **options):
    return CliRunner().invoke(app, ["scan", *map(str, arguments)], **options)


def line(**fields):
    usual = {"id": "1", "time": "2024-01-01T00:00:00Z", "text": "Ada Quill"}
    return json.dumps(usual | fields, ensure_ascii=False).encode()


LINES = [
    line(),
    line(time="2024-01-01T03:00:00+02:00", title="Bo Müller"),
    line(time="2024-01-01T00:00:00"),
    line(time="1 March 2024", likes="1,200"),
    line(time="0001-01-01T00:00:00+10:00"),
    line(score=[0.5], other_0=1),
    line(Headline="Bo Muller"),
    line(title=None, author=7),
    line(time="soon"),
    line(id=""),
    line(note="?").replace(b"?", b"\xff"),
    b"\xef\xbb\xbf" + line(),
    line() + line(),
    b"BZh9 is no compressed file",
    b"[]",
    b"",
    b" ",
]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(LINES), max_size=9), st.sampled_from([b"\n", b"\r\n", b"\r"]))
def test_blocks_give_what_the_ordinary_reader_does(tmp_path, small_blocks, chosen, end):
    path = tmp_path / "documents.jsonl"
    path.write_bytes(end.join([line(), line(), *chosen]))
    assert scanned(path, workers=1) == plainly(path)


@pytest.mark.parametrize("odd", LINES)
def test_a_block_of_like_lines_is_read_as_usual(tmp_path, small_blocks, odd):
    path = tmp_path / "documents.jsonl"
    path.write_bytes(b"\n".join([line(), *[odd] * 12]))
    assert scanned(path, workers=1) == plainly(path)


def test_one_large_file_is_shared_and_keeps_its_order_and_line_numbers(tmp_path, eager):
    path = write_lines(tmp_path / "all", [*make_documents(1, 200), {}, *make_documents(2, 200)])
    path.write_bytes(gzip.compress(path.read_bytes())[:-100])
    expected = plainly(path)
    assert (len(expected[0]) > 100, len(expected[2])) == (True, 2)
    assert scanned(path, workers=2) == expected


def test_files_of_any_format_and_size_give_the_result_of_one_process(tmp_path, eager):
    folder = make_folder(tmp_path / "in", 4)
    (folder / "posts.csv").write_text("id;date;body\nc1;2024-01-01;Ada Quill\nc2;never;AQX\n")
    with zipfile.ZipFile(folder / "more.zip", "w") as archive:
        archive.writestr("inner.jsonl", line(id="z"))
    assert scanned(folder, workers=2) == scanned(folder, workers=1) == plainly(folder)


def test_workers_that_are_not_forked_give_the_same(tmp_path, eager, monkeypatch):
    monkeypatch.setattr(cores.threading, "active_count", lambda: 2)
    path = write_lines(tmp_path / "all", make_documents(1, 100))
    assert scanned(path, workers=2) == plainly(path)


def test_a_file_with_a_lost_block_is_tried_again(tmp_path, small_blocks, monkeypatch):
    folder, options = make_folder(tmp_path / "in", 2), {"progress": tmp_path / "p", "workers": 1}
    lost = [Result(failure="each worker that tried it died", unfinished=True)]
    with monkeypatch.context() as patch:
        patch.setattr(cores.Cores, "results", lambda *_: lost)
        assert scanned(folder, **options)[0] == []
    assert scanned(folder, **options) == plainly(folder)


def test_named_columns_reach_the_workers(tmp_path, eager):
    rows = [{"id": n, "time": "01/02/2024", "post": {"words": "AQX"}} for n in range(30)]
    path = write_lines(tmp_path / "posts.jsonl", rows)
    options = {"columns": {"text": "post.words"}, "dates": "day-first"}
    found = scanned(path, workers=2, **options)
    assert found == plainly(path, **options)
    assert len(found[0]) == 30


def test_a_small_input_starts_no_process(tmp_path, monkeypatch):
    monkeypatch.setattr(cores, "SECONDS_ALONE", 60)
    with Scan(TARGETS, [make_folder(tmp_path / "in", 3)], workers=2) as scan:
        assert {len(multiprocessing.active_children()) for _ in scan.pairs()} == {0}


def test_a_large_file_is_read_only_a_little_ahead(tmp_path, eager):
    read = []
    path = write_lines(tmp_path / "all", make_documents(1, 2_000))
    with Scan(TARGETS, [path], workers=1, on_progress=read.append) as scan:
        next(scan.pairs())
    assert 0 < sum(read) < 50


def test_a_killed_process_is_an_error_and_not_a_gap(tmp_path, eager):
    path = write_lines(tmp_path / "all", make_documents(1, 2_000))
    with Scan(TARGETS, [path], workers=2) as scan:
        pairs = scan.pairs()
        next(pairs)
        multiprocessing.active_children()[0].kill()
        with pytest.raises(CiteworthyError, match="a worker was killed"):
            list(pairs)
    assert multiprocessing.active_children() == []


def test_an_overlong_line_costs_only_itself(tmp_path, small_blocks, monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_LINE", 1_000)
    path = write_lines(tmp_path / "all", [doc(1, "AQX"), doc(2, "x" * 5_000), doc(3, "AQX")])
    pairs, _, [problem] = scanned(path, workers=1)
    assert (pairs, problem.line) == ([("ada", "1"), ("ada", "3")], 2)


def test_a_corrupt_file_is_reported_and_the_rest_is_scanned(tmp_path):
    good = sorted(make_folder(tmp_path / "in", 2).iterdir())
    bad = tmp_path / "bad.zip"
    bad.write_bytes(b"PK\x03\x04" + bytes(range(256)))
    *found, [problem] = scanned(good[0], bad, good[1])
    assert found == list(plainly(*good)[:2])
    assert problem.file == str(bad)
    with pytest.raises(InputError, match=r"bad\.zip"):
        scanned(bad)


def documents_read(*inputs, **options):
    """How many a scan reads, once its result is known to be right."""
    read = []
    found = scanned(*inputs, on_progress=read.append, **options)
    assert found == plainly(*inputs, targets=options.get("targets", TARGETS))
    return sum(read)


def test_finished_files_are_not_redone_after_an_interruption(tmp_path, small_blocks):
    folder, progress = make_folder(tmp_path / "in", 4), tmp_path / "progress"
    with Scan(TARGETS, [folder], workers=1, progress=progress, keep_documents=True) as scan:
        next(document for _, document in scan.pairs() if document.startswith("2-"))
    assert documents_read(folder, progress=progress) == 80
    assert documents_read(folder, progress=progress) == 0


def test_progress_is_not_reused_for_other_targets_or_a_changed_file(tmp_path):
    folder, progress = make_folder(tmp_path / "in", 3), tmp_path / "progress"
    assert documents_read(folder, progress=progress) == 120
    renamed = [*TARGETS[1:], Target("ada", "entity", "Ada Quill")]
    assert documents_read(folder, progress=progress, targets=renamed) == 120

    changed = folder / "part0.jsonl"
    before = changed.stat()
    changed.write_bytes(changed.read_bytes().replace(b"AQX", b"XQA"))
    os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
    (folder / "part2.jsonl").unlink()
    assert documents_read(folder, progress=progress) == 40


def test_problems_are_told_again_but_a_file_out_of_reach_is_tried_again(tmp_path):
    folder, progress = make_folder(tmp_path / "in", 3), tmp_path / "progress"
    write_lines(folder / "part0.jsonl", [doc(1, "AQX"), {}])
    problems = []
    options = {"progress": progress, "keep_documents": True, "on_problem": problems.append}
    with Scan(TARGETS, [folder], **options) as scan:
        folder.joinpath("part1.jsonl").rename(tmp_path / "away")
        list(scan.pairs())
    assert (scan.unfinished, len(problems)) == (1, 2)
    (tmp_path / "away").rename(folder / "part1.jsonl")
    assert documents_read(folder, progress=progress) == 40


def test_progress_is_kept_in_no_file_that_is_in_use_or_of_another_kind(tmp_path):
    folder, other = make_folder(tmp_path / "in", 2), tmp_path / "other.db"
    with closing(sqlite3.connect(other)) as database:
        database.execute("CREATE TABLE files (precious)")
    before = other.read_bytes()
    with pytest.raises(InputError, match="is not a scan's progress"):
        scanned(folder, progress=other)
    assert other.read_bytes() == before
    with Scan(TARGETS, [folder], progress=tmp_path / "progress") as first:
        next(first.pairs())
        with pytest.raises(InputError, match="another scan is using it"):
            scanned(folder, progress=tmp_path / "progress")


def test_addresses_name_files_folders_and_patterns(tmp_path):
    folder = make_folder(tmp_path / "in", 11, count=5)
    (folder / ".hidden").write_bytes(line())
    expected = plainly(folder)
    assert scanned(folder.as_uri()) == scanned(f"{folder.as_uri()}/*") == expected
    assert scanned((folder / "part1.jsonl").as_uri()) == plainly(folder / "part1.jsonl")
    with pytest.raises(InputError, match="there is no such file"):
        scanned((folder / "missing").as_uri())


def test_a_remote_file_is_reused_only_if_its_store_tells_versions(tmp_path):
    folder, read = make_folder(tmp_path / "in", 2), []
    options = {"progress": tmp_path / "progress", "workers": 1, "on_progress": read.append}
    assert scanned(folder.as_uri(), **options) == scanned(folder.as_uri(), **options)
    assert sum(read) == 80
    address = f"memory://{tmp_path.name}/documents"
    for text, pairs in (("AQX", [("ada", "1")]), ("XQA", [])):
        fsspec.filesystem("memory").pipe(address, line(text=text))
        assert scanned(address, **options)[0] == pairs


def test_the_command_writes_pairs_and_a_stream_in_time_order(tmp_path):
    folder, targets = make_folder(tmp_path / "in", 3), write_lines(tmp_path / "t", TARGETS)
    out, stream = folder / "pairs.jsonl", tmp_path / "stream.jsonl"
    pairs, documents, _ = plainly(folder)
    for _ in range(2):
        result = run("--targets", targets, "--out", out, "--documents", stream, folder)
        assert (result.exit_code, result.output) == (0, "")
        assert [tuple(json.loads(each).values()) for each in out.read_text().splitlines()] == pairs
    assert len(list(folder.iterdir())) == 4
    assert list(read_records(stream, Document)) == documents


def test_the_command_resumes_by_itself(tmp_path, monkeypatch):
    folder, targets = make_folder(tmp_path / "in", 3), write_lines(tmp_path / "t", TARGETS)
    arguments = ("--targets", targets, "--workers", 1, "--out", tmp_path / "out", folder)
    cut = scanning.cut

    def interrupted(file, job):
        if file.name.endswith("part2.jsonl"):
            raise KeyboardInterrupt
        return cut(file, job)

    with monkeypatch.context() as patch:
        patch.setattr(scanning, "cut", interrupted)
        assert run(*arguments).exit_code
    assert not (tmp_path / "out").exists()
    assert "not scanned again: 2" in run(*arguments).stderr
    assert len((tmp_path / "out").read_text().splitlines()) == len(plainly(folder)[0])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out", "t"]


def test_the_command_reads_a_pipe(tmp_path):
    result = run("--targets", write_lines(tmp_path / "t", [ADA]), input=gzip.compress(line()))
    assert result.stdout == '{"target":"ada","document":"1"}\n'


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--out in/part0.jsonl in", "one of the inputs"),
        ("--documents in/part1.jsonl in/part1.jsonl", "one of the inputs"),
        ("--out t in", "one of the inputs"),
        ("--progress in/part0.jsonl in", "one of the inputs"),
        ("--progress kept in", "not a database"),
        ("--out kept --documents kept in", "a file of their own"),
        ("--documents - in", "a file of their own"),
        ("--documents no/such in", "cannot write no/such"),
        ("--out kept t", "holds targets"),
        ("--out kept t t", "no file among the inputs holds documents"),
        ("--out kept --workers 2 --scheduler nonsense://x in", "either"),
        ("--out kept nonsense://in", "cannot read nonsense://in"),
    ],
)
def test_a_refusal_harms_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    make_folder(tmp_path / "in", 2)
    write_lines(tmp_path / "t", TARGETS)
    (tmp_path / "kept").write_text("precious " * 99)

    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = contents()
    assert message in str(run("--targets", "t", *arguments.split()).exception)
    assert contents() == before
