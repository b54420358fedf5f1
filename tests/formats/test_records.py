import gzip
import io
import json
import zipfile
from datetime import UTC, datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xopen import xopen

from citeworthy import Dataset, Document, Follow, InputError, Judgment, Target, read_records
from citeworthy.formats import jsonl, lines
from citeworthy.formats.streams import Input
from citeworthy.model.errors import refuse
from citeworthy.model.records import Like
from citeworthy.text import tokens
from citeworthy.text.dates import parse_time
from tests.support.streams import doc, write_lines

WHEN = datetime(2024, 2, 13, 9, 30, tzinfo=UTC)
JSON_TEXT = st.text('a é🌊"\\\n[]{},')
CLEAN = [Document("1", WHEN, "Café, open"), Document("2", WHEN, "Shut")]


@pytest.fixture
def read(tmp_path):
    def reader(content, kind=Document, **options):
        path = tmp_path / "input"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        problems = []
        records = list(read_records(path, kind, on_problem=problems.append, **options))
        return records, [(problem.line, problem.cause) for problem in problems]

    return reader


@pytest.mark.parametrize(
    "text",
    [
        "2024-02-13T09:30:00Z",
        "2024-02-13 09:30",
        "2024-02-13T11:30:00+02:00",
        "Tue, 13 Feb 2024 04:30:00 EST",
        "13 February 2024 16:30 GMT+7",
        "Feb 13, 2024 1:30 AM PST",
        "13/02/2024 09:30",
        "2/13/24 9:30",
        "13.02.2024 09:30",
        "2024/02/13 09:30",
        "202402130930",
        "20240213093000",
        "1707816600",
        "1707816600000",
    ],
)
def test_spellings_of_a_time(text):
    assert parse_time(text) == WHEN


@pytest.mark.parametrize(
    "text",
    [
        "",
        "soon",
        "45335",
        "24-01-15",
        "2024010112",
        "2024-01-01 10.30",
        "13 Feb",
        "Feb 2024",
        "09:30",
        "2024-02-30",
        "1 Feb 2024 9:00 XYZ",
    ],
)
def test_a_time_is_never_guessed(text):
    with pytest.raises(ValueError, match="cannot read the time"):
        parse_time(text)


@pytest.mark.parametrize(
    "content",
    [
        'id,time,text\n1,2024-02-13 09:30,"Café, open"\n2,2024-02-13 09:30,Shut\n',
        "\ufeffID;Date;Text\r\n1;13.02.2024 09:30;Café, open\r\n2;13.02.2024 09:30;Shut\r\n",
        "My list\n\n text \tid\ttime\nCafé, open\t1\t2/13/2024 9:30\n\t\t\nShut\t2\t2/13/2024 9:30",
        "id;name;date;body\n1;x;1707816600;Café, open\n2;y;1707816600;Shut\n",
        "sep=;\nid;time;text;;\n1;1707816600;Café, open;;\nid;time;text;;\n2;1707816600;Shut;;\n",
        '\ufeff{"id": 1, "time": "2024-02-13T09:30:00", "text": "Café, open", "title": null}\n\n'
        '{"ID": "2", "Time": "2024-02-13T10:30+01:00", "Text": "Shut", "mood": [1]}',
        '[\n {"id": 1, "time": 1707816600,\n  "text": "Café, open"},\n'
        ' {"id": 2, "created_at": 1707816600, "text": "Shut"}\n]\n',
        '{\n "id": 1, "time": 1707816600, "text": "Café, open"\n}\n'
        '{\n "id": 2, "time": 1707816600, "text": "Shut"\n}\n',
        'id,time,text,account,likes,edited\n1,1707816600,"Café, open",bo,many,no\n'
        "2,1707816600,Shut,al,,no\n",
    ],
)
def test_files_as_people_save_them(read, content):
    assert read(content) == (CLEAN, [])


@pytest.mark.parametrize("ending", ["gz", "bz2", "xz", "zst"])
def test_compressed_files_are_read_up_to_where_they_break(tmp_path, read, ending):
    documents = [doc(n, str(n**7) * 9) for n in range(9_000)]
    path = tmp_path / f"documents.jsonl.{ending}"
    with xopen(path, "wb", threads=0, compresslevel=1) as file:
        file.write(write_lines(tmp_path / "plain", documents).read_bytes())
    assert read(path.read_bytes()) == (documents, [])
    kept, [(line, cause)] = read(path.read_bytes()[:-2_000])
    assert kept == documents[: line - 1] != []
    assert "cut off" in cause


def test_each_bad_json_line_is_told_and_the_good_ones_kept(read):
    good = b'{"id": "1", "time": "2024-01-01", "text": "a"}'
    bad = {
        b"{oops": "not a JSON object",
        b"[1]": "not a JSON object",
        b'{"time": "2024-01-01", "text": "a"}': "missing the field 'id'",
        b'{"id": "2", "time": "never", "text": "a"}': "cannot read the time 'never'",
        b'{"id": "2", "time": "2024-01-01", "text": 5}': "in 'text'",
        b'{"id": "2", "time": "2024-01-01", "text": "caf\xe9"}': "not UTF-8",
        b'{"a": ' + b"[" * 100_000: "nested too deeply",
    }
    records, problems = read(b"\n".join([*bad, good]))
    assert [record.id for record in records] == ["1"]
    assert [line for line, _ in problems] == list(range(1, len(bad) + 1))
    assert all(part in cause for part, (_, cause) in zip(bad.values(), problems, strict=True))


def test_a_bad_csv_row_costs_only_itself(read):
    records, problems = read(
        'id,time,text\n1,2024-01-01,"two\nlines"\n2,2024-01-01,a,b\n3,2024-01-01,"a"b\n'
        "4,2024-01-01,fine\n5,2024-01-01\n"
    )
    assert [(record.id, record.text) for record in records] == [("1", "two\nlines"), ("4", "fine")]
    assert [line for line, _ in problems] == [4, 5, 7]


def test_an_unclosed_quotation_mark_tells_which_lines_it_took(read):
    _, [(line, cause)] = read('id,time,text\n1,2024-01-01,"open\n' + "2,2024-01-01,x\n" * 5)
    assert (line, cause.rpartition("; ")[2]) == (2, "lines 2 to 7 were left out")


def test_a_fence_and_the_prose_around_it_are_no_records(read):
    targets, problems = read("Here it is:\n```csv\nname\nAda Quill\n```\nEnjoy!\n", Target)
    assert ([each.name for each in targets], problems) == (["Ada Quill"], [])
    assert read('```json\n{"name": "Ada Quill"}\n```\n', Target) == (targets, [])


def test_an_id_that_became_a_decimal_is_the_whole_number(read):
    for saved in (
        "target,document,grade\na,1.0,vital",
        '{"target":"a","document":1.0,"grade":"vital"}',
    ):
        assert read(saved, Judgment) == ([Judgment("a", "1", "vital")], [])
    assert read("target,document,grade\na,1.10,vital", Judgment)[0][0].document == "1.10"


def test_a_workbook(read):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    when = WHEN.replace(tzinfo=None)
    for row in (["Mine"], [], ["ID", "Date", "Text"], [1, when, "Café, open"], [2.0, when, "Shut"]):
        book.active.append(row)
    book.create_sheet("Empty")
    book.create_sheet("Notes").append(["Ask Bo"])
    book.save(saved)
    assert read(saved.getvalue()) == (CLEAN, [])
    with zipfile.ZipFile(broken := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", "<")
    with pytest.raises(InputError, match="cannot read the workbook"):
        read(broken.getvalue())


def test_the_order_of_day_and_month_comes_from_the_column_or_the_user(read):
    table = "id,time,text\n1,01/02/2024,a\n"
    assert read(table + "2,13/02/2024,b\n")[0][0].time.month == 2
    assert read(table + "2,02/13/2024,b\n")[0][0].time.month == 1
    assert read(table, dates="day-first")[0][0].time.month == 2
    with pytest.raises(InputError, match=r"line 2: the date '01/02/2024' is ambiguous.*day-first"):
        read(table)


def test_targets_and_judgments_need_few_columns(read):
    targets, problems = read('name,aliases\nAda Quill,AQ | The Quill\nBo,"B, Bee"\n', Target)
    assert targets == [Target("ada-quill", "entity", "Ada Quill", ("AQ", "The Quill"))]
    assert "one alias or several" in problems[0][1]
    judgments, problems = read("Target,Document,Grade\na,1, Vital\na,2,great\n", Judgment)
    assert judgments == [Judgment("a", "1", "vital")]
    assert problems == [(3, "the grade 'great' is not one of garbage, neutral, useful, vital")]
    assert read('{"follower": "a", "followee": "b"}', Follow)[0] == [Follow("a", "b")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,time,text\n".encode("utf-16"), "not UTF-8"),
        ("id,when,words\n1,2,3\n", "documents need id, time and text"),
        ("Link;Date;Body\n1;2;3\n", "line 1: .* no column is headed 'id'"),
        ("id,time,text,text\n", "two columns are headed 'text'"),
        ('[{"id": "1", "ti', "line 1: the file is cut off"),
        ("PK\x03\x04 and no more", "the zip archive is cut off"),
        ("name\nAda\n", "holds targets, not documents"),
        (gzip.compress(b"id,time,text\n", mtime=0)[:12], "cut off"),
    ],
)
def test_an_unreadable_file_is_refused_whole(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_counts_and_flags_may_be_written_as_text(read):
    table = "id,time,text,likes,no_learning,edited\n1,2024-01-01,a\0,1.200,TRUE,13 Feb 2024 9:30\n"
    [document], [(line, cause)] = read(table + "2,2024-01-01,a,1,perhaps,\n")
    assert (document.likes, document.no_learning, document.edited) == (1200, True, WHEN)
    assert (line, cause) == (3, "in 'no_learning': expected true or false")


def test_columns_can_be_named(read):
    columns = {"id": "Link", "url": "link", "time": "Posted At", "text": "message"}
    table = "Link;Posted at;Message;Text\nhttp://a.test/1;13.02.2024 9:30;Shut;other\n"
    expected = Document("http://a.test/1", WHEN, "Shut", url="http://a.test/1")
    assert read(table, columns=columns) == ([expected], [])
    line = '{"n": 2, "at": 1707816600, "post": {"Words": "Shut"}}'
    assert read(line, columns={"id": "n", "time": "at", "text": "post.words"}) == (CLEAN[1:], [])
    with pytest.raises(InputError, match="no record has a field 'txt'"):
        read(table, columns={"txt": "Message"})


def test_likes_need_an_account_and_a_document(read):
    assert read("Account,Document\n7,1\n", Like) == ([Like("7", "1")], [])


@settings(max_examples=40)
@given(
    st.lists(st.dictionaries(JSON_TEXT, JSON_TEXT | st.integers() | st.none(), max_size=3)),
    st.sampled_from([None, 0, 2]),
    st.integers(1, 9),
)
def test_an_array_read_piece_by_piece_agrees_with_reading_it_whole(values, indent, piece):
    data = json.dumps(values, indent=indent, ensure_ascii=False).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jsonl, "HEAD", piece)
        found = jsonl.spread_values(Input("array", lambda: io.BytesIO(data), WHEN), refuse)
        assert [value for _, value in found] == values


@pytest.mark.parametrize(
    ("tail", "cause"),
    [
        ('{"id": "2", "te', "cut off"),
        ("", "cut off"),
        ('{"id" "2", "time": "2024-01-01"}]', "damaged"),
        ('{"a":' * 100_000, "nested too deeply"),
        ("[" * 100_000, "nested too deeply"),
        ('{"a": "' + "x" * 900_000, "over 600,000 bytes"),
    ],
    ids=range(6),
)
def test_an_array_gives_what_came_before_a_break(read, monkeypatch, tail, cause):
    monkeypatch.setattr(lines, "LONGEST_LINE", 600_000)
    records, [problem] = read('[\n{"id": "1", "time": "2024-01-01", "text": "a"},\n' + tail)
    assert (len(records), problem[0]) == (1, 3)
    assert cause in problem[1]


def test_endless_blank_lines_are_refused(read, monkeypatch):
    monkeypatch.setattr(lines, "MOST_BLANK_LINES", 100)
    records, [(_, cause)] = read("id,time,text\n1,2024-01-01,a" + "\n" * 500)
    assert len(records) == 1
    assert "in a row are blank" in cause


def test_an_overlong_line_costs_only_itself(read, monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_LINE", 100)
    records, problems = read(f"id,time,text\n1,2024-01-01,a\n{'x' * 500}\n2,2024-01-01,b\n3")
    assert ([each.id for each in records], [line for line, _ in problems]) == (["1", "2"], [3, 5])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "missing the setting 'test_from'"),
        ('test_from = 2024-01-01\npositive = "good"', "in 'positive'"),
        ("test_from = ", "dataset.toml"),
    ],
)
def test_bad_dataset_settings(tmp_path, content, message):
    (tmp_path / "dataset.toml").write_text(content)
    with pytest.raises(InputError, match=message):
        Dataset(tmp_path)


@given(st.text(st.characters(max_codepoint=127)))
def test_the_quick_way_to_split_ascii_agrees_with_the_general_one(text):
    assert tokens.words(text) == tokens.words(text + " é")[:-1]
