"""The files, runs and scores of TREC KBA."""

import gzip
import io
import json
import lzma
import struct
import sys
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from citeworthy import GRADES, InputError
from citeworthy.cli import app
from citeworthy.experiments.kba import score_kba, score_rows
from citeworthy.experiments.kba_runs import run_kba, training_judgments
from citeworthy.formats.readers import kba, streamcorpus
from tests.support.wiki import dump

START = 1_325_376_000
ADA = "https://kb.diffeo.com/Ada"
TOPICS = {
    "targets": [
        {
            "canonical_name": " Ada  Lovelace",
            "external_profile": ["", "http://en.wikipedia.org/wiki/Ada_Lovelace"],
            "target_id": ADA,
            "training_time_range_end": "2012-01-01-03",
        }
    ]
}


def stream_id(hour):
    return f"{START + 3600 * hour}-{hour:032x}"


def string(field, text):
    return struct.pack(">bhi", 11, field, len(text.encode())) + text.encode()


def item(hour, text, field=5):
    """Thrift's binary protocol, written out, with a field that the reader does not know."""
    title = struct.pack(">bhbbii", 13, 11, 11, 12, 1, 5) + b"title" + string(1, "A &amp; B") + b"\0"
    parts = (
        struct.pack(">bhi", 8, 1, 1) + string(2, "hash") + string(3, "http://example.org/"),
        struct.pack(">bh", 12, 7) + string(field, text) + b"\0" + string(9, stream_id(hour)),
        struct.pack(">bhbhd", 12, 10, 4, 1, START + 3600 * hour) + b"\0" + title + b"\0",
    )
    return b"".join(parts)


def line(hour, rating, confidence=1000, target=ADA, length=""):
    cells = ("team", "who", stream_id(hour), target, confidence, rating, 1, "x", "NULL", -1, "0-0")
    return "\t".join(map(str, [*cells, length])).strip() + "\n"


def judged(*lines):
    return kba.read_judged(enumerate(lines, 1), lambda *problem: pytest.fail(str(problem)))


def test_a_chunk_gives_each_document_once():
    chunk = item(0, "One     two\n \n\n\nthree") + item(0, "Again") + item(1, "<p>Raw</p>", field=1)
    assert streamcorpus.is_chunk(chunk)
    first, second = streamcorpus.read_chunk(io.BytesIO(chunk))
    assert (first.id, first.time.timestamp(), first.title) == (stream_id(0), START, "A & B")
    assert (first.text, second.text) == ("One two\n\nthree", "Raw")


def test_a_chunk_cut_anywhere_keeps_what_came_before_and_says_so():
    first, second = item(0, "Whole"), item(1, "Broken")
    for cut in range(1, len(second)):
        documents = streamcorpus.read_chunk(io.BytesIO(first + second[:cut]))
        assert next(documents).text == "Whole"
        with pytest.raises(InputError, match="cut off or damaged"):
            list(documents)


def test_a_missing_extra_is_named(monkeypatch):
    streamcorpus._item_type.cache_clear()
    monkeypatch.setitem(sys.modules, "thriftpy2", None)
    with pytest.raises(InputError, match=r"pip install .\.\[kba\]"):
        list(streamcorpus.read_chunk(io.BytesIO(item(0, "Text"))))


def test_the_topics_of_each_year_get_names():
    ids = ["http://en.wikipedia.org/wiki/AC/DC_(band)", "https://twitter.com/urchin"]
    topics = {"targets": [*TOPICS["targets"], *({"target_id": each} for each in ids)]}
    data = json.dumps(topics | {"topic_names": ["Mary_Somerville"]}).encode()
    assert kba.is_topics(data)
    names = [topic.target.name for topic in kba.read_topics(data)]
    assert names == ["Ada Lovelace", "AC/DC", "@urchin", "Mary Somerville"]


@pytest.mark.parametrize(("year", "grade"), [(2013, "neutral"), (2014, "vital")])
def test_assessors_are_settled_by_the_rule_of_the_year(year, grade):
    header = f'#{{"task_id": "kba-ccr-{year}"}}\n'
    found = judged(header, line(0, 1), line(0, 2), line(0, 0), line(1, 2, length=99))
    assert [row.grade for row in found.verdicts(shortest=100)] == [grade]


def test_a_run_is_not_taken_for_judgments():
    with pytest.raises(InputError, match="a run, not judgments"):
        judged(line(0, 2, confidence=300))


def test_only_the_training_period_is_learned_and_only_after_its_hour():
    topics = kba.read_topics(json.dumps(TOPICS).encode())
    [known] = training_judgments(judged(line(3, 2), line(4, 2), line(0, 2, target="x")), topics)
    assert (known.document, f"{known.time:%H:%M:%S}") == (stream_id(3), "03:59:59")


def test_from_the_tracks_files_to_a_score(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corpus").mkdir()
    (tmp_path / "topics.json").write_text(json.dumps(TOPICS))
    (tmp_path / "dump.xml").write_bytes(dump())
    for hour in range(10):
        text = f"{'Augusta Ada King' if hour == 9 else 'Ada Lovelace'} published note {hour}."
        (tmp_path / f"corpus/{9 - hour}.sc.xz").write_bytes(
            lzma.compress(item(hour, text), preset=0)
        )
    (tmp_path / "truth.tsv").write_text("".join(line(hour, 2) for hour in range(10)))
    (tmp_path / "other.tsv").write_text("".join(line(h, 2 * (h < 4)) for h in range(10)))

    def run(*arguments):
        return CliRunner().invoke(app, ["kba", *arguments], catch_exceptions=False).stdout

    given = ("--topics", "topics.json", "--judgments", "truth.tsv")
    run("run", "corpus", *given, "--dump", "dump.xml", "--out", "run.gz")
    header, *rows = gzip.decompress((tmp_path / "run.gz").read_bytes()).decode().splitlines(True)
    assert json.loads(header[1:])["task_id"] == "kba-ccr-2014"
    cells = [row.split("\t") for row in rows]
    assert [each[2] for each in cells] == [stream_id(hour) for hour in range(10)]
    assert (len(cells[3]), cells[3][7]) == (11, "2012-01-01-03")
    blind = run_kba("topics.json", ["corpus"], judgments="other.tsv", dumps=["dump.xml"])
    assert list(blind)[1:] == rows
    score = json.loads(run("score", "run.gz", *given, "--positive", "useful", "--json"))
    assert score["recall"] == sum(int(each[5]) >= 1 for each in cells) / 10 > 0


def test_a_bad_line_of_a_run_is_told_with_its_place(tmp_path):
    (tmp_path / "truth").write_text(line(0, 2))
    (tmp_path / "run").write_text("#{}\n" + line(0, 2, confidence=0))
    with pytest.raises(InputError, match="line 2: the confidence '0'"):
        score_kba(tmp_path / "run", tmp_path / "truth", fewest_hits=0)


ROWS = st.builds(
    kba.Row,
    st.just(1),
    st.sampled_from("ab"),
    st.sampled_from("uvwx"),
    st.just(START),
    st.sampled_from([1, 2, 500, 999, 1000]),
    st.sampled_from(GRADES[2:]),
    st.none(),
)


@settings(max_examples=25)
@given(st.lists(ROWS, max_size=12), st.lists(ROWS, max_size=8))
def test_the_score_agrees_with_counting_at_each_cutoff(run, verdicts):
    verdicts = [*verdicts, kba.Row(1, "a", "z", START, 1000, "vital", None)]
    truth = {(row.target, row.document): row.grade == "vital" for row in verdicts}

    def f1(cutoff):
        chosen = {
            (r.target, r.document) for r in run if r.grade == "vital" and r.confidence > cutoff
        }
        precisions, recalls = [], []
        for target in {target for target, _ in truth}:
            own = {pair: hit for pair, hit in truth.items() if pair[0] == target}
            returned = [hit for pair, hit in own.items() if pair in chosen]
            precisions.append(fmean(returned or [0]))
            recalls.append(sum(returned) / max(1, sum(own.values())))
        precision, recall = fmean(precisions), fmean(recalls)
        return 2 * precision * recall / (precision + recall) if recall else 0

    expected = max(map(f1, (0, 1, 2, 500, 998)))
    assert score_rows(run, verdicts, "vital", 0).macro_f == pytest.approx(expected)


def test_the_official_scorers_known_answer(shared):
    files = {path.name[-6:]: path for path in (shared / "formats/kba/2014").iterdir()}
    run, judgments, topics = files["ccr.gz"], files["tsv.gz"], files["s.json"]
    vital = score_kba(run, judgments, topics=topics)
    assert (vital.entities, vital.macro_f, vital.precision, vital.recall, vital.scaled_utility) == (
        pytest.approx((72, 0.449185, 0.290198, 0.993458, 0.333396), abs=5e-7)
    )
    useful = score_kba(run, judgments, topics=topics, positive="useful")
    assert (useful.entities, useful.macro_f) == pytest.approx((74, 0.959057), abs=5e-7)


def test_real_chunks_of_both_versions_agree(shared):
    paths = sorted((shared / "formats/kba/chunks").iterdir())
    news, newer, older = (
        list(streamcorpus.read_chunk(io.BytesIO(lzma.decompress(path.read_bytes()))))
        for path in paths
    )
    assert (len(news), len(older)) == (15, 31)
    assert newer == older
    assert all(document.title and document.text for document in older)
