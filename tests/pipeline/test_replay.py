"""The promises of the engine: no look-ahead, and one answer however the stream is fed."""

from dataclasses import replace

import msgspec
import pytest

from citeworthy import InputError, Judgment, Workspace, replay
from citeworthy.ranking import learner
from tests.support.streams import ADA, Stream, at, doc, make_stream, write_lines


@pytest.fixture(scope="module", autouse=True)
def fitted():
    """These replays fit the same examples over and over. Clearing the result makes them again."""
    fit, known = learner.fit_classifier, {}

    def remembering(default, *arrays):
        key = (repr(default), *(array.tobytes() for array in arrays))
        if key not in known:
            known[key] = fit(default, *arrays)
        return known[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(learner, "fit_classifier", remembering)
        yield known


@pytest.fixture(
    scope="module", params=[(1, "negative", "useful"), (2, "ignore", "vital")], ids=lambda p: p[1]
)
def stream(request):
    seed, unjudged, positive = request.param
    return make_stream(seed, unjudged=unjudged, positive=positive)


@pytest.fixture(scope="module")
def folder(stream, tmp_path_factory):
    return stream.write(tmp_path_factory.mktemp("stream") / "whole", test_from=at(-100))


@pytest.fixture(scope="module")
def whole(folder):
    return list(replay(folder))


@pytest.mark.parametrize("hour", [3, 41, 67, 101, 150])
def test_cutting_the_stream_leaves_earlier_scores_unchanged(stream, whole, tmp_path, hour):
    cut = stream.until(at(hour))
    kept = {document.id for document in cut.documents}
    earlier = [answer for answer in whole if answer.document in kept]
    assert list(replay(cut.write(tmp_path / "cut", at(-100)))) == earlier != []


@pytest.mark.parametrize("batch_size", [1, 7])
def test_batch_size_changes_nothing(folder, whole, batch_size, fitted):
    # Training anew shows that it is deterministic too.
    fitted.clear()
    assert list(replay(folder, batch_size=batch_size)) == whole


@pytest.mark.slow
def test_a_workspace_across_restarts_agrees_with_replay(stream, whole, tmp_path, cli):
    path = tmp_path / "workspace.db"
    with Workspace(path) as workspace:
        workspace.configure(positive=stream.positive, unjudged=stream.unjudged, settle_days=1)
        workspace.add([*stream.targets, *stream.judgments, *stream.documents[:90]])
        assert workspace.inbox()
    cli("import", write_lines(tmp_path / "more.jsonl", stream.documents[70:150]), "--db", path)
    with Workspace(path) as workspace:
        workspace.add(stream.documents[150:])
        assert workspace.assessments() == whole


@pytest.mark.slow
def test_judgments_may_be_fed_as_they_are_made(stream, whole, workspace):
    workspace.configure(positive=stream.positive, unjudged=stream.unjudged, settle_days=1)
    for hour in (60, 130, 999):
        so_far = stream.until(at(hour))
        workspace.add([*stream.targets, *so_far.judgments, *so_far.documents])
    assert workspace.assessments() == whole


def test_a_judgment_is_unknown_until_after_its_time(tmp_path):
    def scores(name, judgments):
        documents = [doc(n, "Ada Quill spoke", author="x", time=at(n // 2)) for n in range(4)]
        folder = Stream([ADA], documents, judgments, "ignore").write(tmp_path / name)
        return [answer.score for answer in replay(folder)]

    unjudged, judged = scores("a", []), scores("b", [Judgment("ada", "0", "neutral", at(0))])
    assert judged[:2] == unjudged[:2]
    assert judged[2] < unjudged[2]


def test_a_late_document_is_taken_as_of_its_arrival(stream, whole, tmp_path):
    clock, documents = stream.documents[0].time, []
    for document in stream.documents:
        clock = max(clock, document.time)
        documents.append(msgspec.structs.replace(document, time=clock))
    assert documents != stream.documents
    assert (
        list(replay(replace(stream, documents=documents).write(tmp_path / "d", at(-100)))) == whole
    )


def test_only_the_test_period_is_answered(tmp_path):
    stream = Stream([ADA], [doc(n, "Ada Quill") for n in range(5)], [], "ignore")
    answers = replay(stream.write(tmp_path / "d", test_from=at(3)), method="rule")
    assert [(a.document, a.score, a.grade) for a in answers] == [(n, 1, "useful") for n in "34"]


def test_a_datasets_judgments_need_a_time(tmp_path):
    stream = Stream([ADA], [doc(0, "Ada Quill")], [Judgment("ada", "0", "vital")], "ignore")
    with pytest.raises(InputError, match=r"judgments\.jsonl, line 1: .* need a 'time'"):
        list(replay(stream.write(tmp_path / "d")))
