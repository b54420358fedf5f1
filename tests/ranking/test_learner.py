from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest
from scipy.special import logit

from citeworthy import GRADES, Judgment, Settings, Target, evaluate, replay
from citeworthy.ranking.examples import Examples, unpack
from citeworthy.ranking.features import COLUMN, FEATURES, NAMES
from citeworthy.ranking.features.phrases import UNSAID
from citeworthy.ranking.learner import LearnedRanker
from citeworthy.ranking.shipped import shipped
from citeworthy.store.assessments import Example
from tests.support.streams import ADA, at, doc, make_stream, write_lines

PASSING = "The fair opened on Saturday. There were forty stalls. " * 6 + "Ada Quill was there."


def test_the_shipped_model_serves_from_the_first_document(workspace):
    lead = doc(2, "Ada Quill resigned today. Quill said little.", title="Ada Quill resigns")
    workspace.add([ADA, doc(1, PASSING, title="Fair opens"), lead])
    best, worst = workspace.inbox()
    assert (best.document, worst.grade) == (lead, "neutral")
    assert best.grade in ("useful", "vital")
    assert "named in the headline" in [reason.text for reason in best.reasons if reason.weight > 0]
    assert worst.passage.match == "Ada Quill"


def test_the_shipped_model_uses_only_portable_features():
    portable = {feature.name for feature in FEATURES if feature.portable}
    assert {*shipped().useful.names, *shipped().vital.names, *shipped().posts.names} <= portable


@pytest.mark.parametrize("unjudged", ["ignore", "negative"])
@pytest.mark.slow
def test_it_learns_what_the_editor_cites_and_is_calibrated(tmp_path, unjudged):
    stream = make_stream(3, size=900, unjudged=unjudged)
    folder = stream.write(tmp_path / "judged", test_from=at(600))
    run = list(replay(folder))
    untaught = replay(replace(stream, judgments=[]).write(tmp_path / "bare", test_from=at(600)))
    taught, bare = (evaluate(folder, write_lines(tmp_path / "run", r)) for r in (run, untaught))
    assert taught["ap"] > bare["ap"] + 0.25
    assert taught["f1"] > taught["max_f1"] - 0.05
    if unjudged == "negative":
        assert sum(answer.score for answer in run) == pytest.approx(taught["positives"], rel=0.15)


def test_an_authors_record_is_given_as_a_reason(workspace):
    authors = ["scoop", "bore"] * 6
    posts = (
        doc(n, f"{PASSING} Ada Quill won {n} prizes.", author=a) for n, a in enumerate(authors)
    )
    workspace.add([ADA, *posts])
    for number in range(10):
        workspace.judge("ada", str(number), "vital" if number in (0, 4, 8) else "neutral")
    best, worst = workspace.inbox()
    assert best.document.author == "scoop"
    assert "3 of this author's last 5 posts were cited" in [r.text for r in best.reasons]
    assert "none of this author's last 5 posts was cited" in [r.text for r in worst.reasons]


def test_three_judgments_reorder_the_inbox(workspace):
    cat, car = "Jaguar hunts deer in the wet forest", "Jaguar builds engines at a new plant"
    texts = [cat, car, cat + " again", "Jaguar engines win a prize for design", cat + " often"]
    workspace.add([Target("j", "entity", "Jaguar"), *(doc(n, t) for n, t in enumerate(texts))])
    unjudged = [entry.document.id for entry in workspace.inbox() if entry.document.id in "34"]
    assert unjudged == ["4", "3"]
    for number, grade in enumerate(["garbage", "vital", "garbage"]):
        workspace.judge("j", str(number), grade)
    wanted, namesake = workspace.inbox()
    assert (wanted.document.id, namesake.document.id) == ("3", "4")
    assert namesake.score < min(namesake.score_at_arrival, wanted.score - 0.1)


@pytest.mark.parametrize("grade", GRADES)
def test_judgments_that_are_all_alike_keep_the_ranking(workspace, grade):
    lead = "Ada Quill resigned today. Quill said little."
    documents = [
        doc(n, [lead, PASSING][n % 2], title=["Ada Quill", "Fair"][n % 2]) for n in range(82)
    ]
    workspace.add([ADA, *documents, *(Judgment("ada", str(n), grade, at(n)) for n in range(80))])
    *_, best, worst = workspace.assessments()
    assert 0 < worst.score < best.score < 1


def test_citations_alone_do_not_make_everything_citable(workspace):
    leads = [doc(n, f"Ada Quill {n}. Quill said {n}.", title="Ada Quill") for n in range(60)]
    cited = [Judgment("ada", str(n), "vital", at(n)) for n in range(60)]
    news = doc(60, "Ada Quill resigned today. Quill said little.", title="Ada Quill resigns")
    workspace.add([ADA, *leads, *cited, news, doc(61, PASSING, title="Fair opens")])
    assert [answer.grade for answer in workspace.assessments()[60:]] == ["vital", "neutral"]


def test_a_few_judgments_of_one_target_leave_the_others_alone(workspace):
    texts = ["Jaguar hunts deer. Jaguar sleeps.", "Ada Quill resigned. Quill left.", PASSING]
    documents = [doc(n, texts[n % 3], title=texts[n % 3][:15]) for n in range(12)]
    workspace.add([ADA, Target("j", "entity", "Jaguar"), *documents])
    before = [entry.grade for entry in workspace.inbox("ada")]
    for number in "036":
        workspace.judge("j", number, "garbage")
    assert [entry.grade for entry in workspace.inbox("ada")] == before
    assert workspace.inbox("j")[0].score < workspace.inbox("j")[0].score_at_arrival


def test_all_four_grades_are_learned(workspace):
    def document(number):
        text = "Ada Quill spoke " + "and spoke " * (9 * (number % 4) + number % 3)
        return doc(number, text if number % 4 else f"Ada Quill scored goal {number} in the final")

    judgments = [Judgment("ada", str(n), GRADES[n % 4], at(n)) for n in range(264)]
    workspace.add([ADA, *map(document, range(264)), *judgments])
    grades = [answer.grade for answer in workspace.assessments()[240:]]
    assert fmean(grade == GRADES[n % 4] for n, grade in enumerate(grades)) > 0.9


def test_silence_counts_only_once_the_editor_has_cited(workspace):
    workspace.configure(unjudged="negative", settle_days=1)
    workspace.add([ADA, *(doc(n, "Ada Quill") for n in range(100))])
    assert workspace.status().outcomes_learned == 0
    workspace.add([Judgment("ada", "90", "vital")])
    workspace.add([doc(120, "Ada Quill")])
    # The citation, and the silence on 91 to 95, which are over a day old.
    assert workspace.status().outcomes_learned == 6


def test_citing_from_the_inbox_does_not_condemn_the_backlog(workspace):
    workspace.configure(unjudged="negative", settle_days=1)
    workspace.add([ADA, *(doc(n, "Ada Quill") for n in range(100))])
    workspace.judge("ada", "3", "vital")
    workspace.add([doc(100, "Ada Quill"), doc(130, "Ada Quill")])
    # The citation, and the silence on 99 and 100.
    assert workspace.status().outcomes_learned == 3


def test_new_settings_relearn_from_the_judgments(workspace):
    judgments = [Judgment("ada", str(n), "useful", at(n)) for n in range(9)]
    workspace.add([ADA, *judgments, *(doc(n, PASSING, author="a") for n in range(10))])
    [before] = workspace.inbox()
    workspace.configure(positive="vital")
    [after] = workspace.inbox()
    assert after.score < before.score
    workspace.configure(positive="useful")
    assert workspace.inbox()[0].score == pytest.approx(before.score, abs=0.05)


@pytest.mark.parametrize("is_topic", [False, True])
def test_contributions_add_up_to_the_score(is_topic):
    random = np.random.default_rng(0)
    rows = random.random((300, len(NAMES))).astype(np.float32).round()
    levels = (rows[:, COLUMN["links"]] * 2 + (random.random(300) < 0.3)).astype(np.int8)
    rows[:, COLUMN["in_story"]] = 0
    rows[:, COLUMN["target_cited"]] = 100
    rows[:, COLUMN["topic_score"]] = 0.5 if is_topic else np.nan
    ranker = LearnedRanker.train(Examples(rows, levels), Settings())
    shares, margins = ranker.contributions(rows), logit(ranker.grade(rows)[0])
    # A topic's highest scores are tempered afterwards.
    exact = margins < (1.5 if is_topic else np.inf)
    assert np.ptp((margins - shares.sum(axis=1))[exact]) < 1e-4
    assert max(NAMES, key=lambda name: fmean(abs(shares[:, COLUMN[name]]))) == "links"


def test_rows_stored_with_other_features_are_read_by_name():
    old = Example(7, np.array([3, 9], "<f4").tobytes(), None)
    [row] = unpack([old], {7: ("retired", "length")})
    assert row[COLUMN["length"]] == 9
    assert np.isnan(row).sum() == len(NAMES) - 1


@pytest.mark.parametrize("feature", FEATURES, ids=NAMES)
def test_each_feature_has_a_meaning_and_words(feature):
    values = [-1, 0, 0.2, 0.6, 1, 3, 1e6]
    phrases = [feature.say(value, dict.fromkeys(NAMES, 1.0)) for value in values]
    assert feature.meaning.endswith(".")
    assert feature.say is UNSAID or any(phrase and phrase.text for phrase in phrases)


def test_a_names_words_scattered_by_chance_are_shown_but_not_suggested(workspace):
    text = "An otter was seen near the harbour wall, where works on the slipway have stopped."
    target = Target("o", "entity", "Otter Harbour Works")
    workspace.add([target, doc(1, text, title="An otter in the harbour")])
    assert [entry.grade for entry in workspace.inbox()] == ["neutral"]
