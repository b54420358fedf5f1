"""The thesis's models on the engine, and their study."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from typer.testing import CliRunner

from citeworthy import Article, Dataset, Document, InputError, Judgment, Settings, Target, replay
from citeworthy.cli.study import app
from citeworthy.experiments.grades import mark
from citeworthy.experiments.methods import method_named
from citeworthy.experiments.papers.stories.collaborative_filtering import Grid
from citeworthy.experiments.papers.stories.comparison import McNemar, f1_by_cutoff, importance
from citeworthy.experiments.papers.stories.experiments import Experiments
from citeworthy.experiments.papers.stories.forests import fit_forest
from citeworthy.experiments.papers.stories.methods import thesis_methods
from citeworthy.experiments.papers.stories.model_a import BORROWED, NAMES
from citeworthy.experiments.papers.stories.recording import record_features
from citeworthy.experiments.papers.stories.study import GRID, MODELS, study_stories
from citeworthy.experiments.papers.stories.texts import Articles
from citeworthy.experiments.replay import temporary_store
from citeworthy.model.errors import refuse
from citeworthy.model.records import Account
from citeworthy.pipeline.intake import Intake
from citeworthy.pipeline.stages import Stages
from citeworthy.store import Database, Store
from tests.support.streams import ADA, FILLER, Stream, at, doc

pytestmark = pytest.mark.slow

TREES = 8
METHODS = thesis_methods(TREES)


def stories(size=130):
    """The editor cites posts by authors with many followers, and those get more likes."""
    rng = random.Random(5)
    targets = [
        Target(f"s{n}", "story", f"Story {n}x", time=at(10 * n), articles=(article,))
        for n in range(size // 10)
        for article in [Article(text=" ".join(rng.choices(FILLER, k=60)))]
    ]
    documents, judgments = [], []
    for n in range(size):
        story, author = f"s{rng.randint(max(0, n // 10 - 1), n // 10)}", rng.randrange(9)
        is_hit = rng.random() < (0.9 if author < 2 else 0.03)
        text, account = " ".join(rng.choices(FILLER, k=9)), Account(followers=900 // (author + 1))
        fields = {"author": f"u{author}", "account": account, "likes": 50 * is_hit + n % 7}
        documents.append(doc(n, text, story=story, **fields))
        judgments += [Judgment(story, str(n), "useful", at(n + 2))] * is_hit
    return Stream(targets, documents, judgments, "negative")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return stories().write(tmp_path_factory.mktemp("stories") / "whole", test_from=at(70))


@pytest.fixture(scope="module")
def runs(folder):
    return {name: list(replay(folder, method=method)) for name, method in METHODS.items()}


def features(tmp_path, stream, grid):
    recorded = record_features(
        Dataset(stream.write(tmp_path / "features")), grid, TREES, refuse, None
    )
    return [dict(zip(recorded.names, row, strict=True)) for row in recorded.columns(recorded.names)]


def test_the_tables_of_features_are_whole_and_each_model_has_a_name():
    assert (len(set(NAMES)), len(set(BORROWED))) == (32, 22)
    assert [len(names) for names in MODELS.values()] == [1, 32, 33, 54, 54]
    store = Store(Database(None))
    stages = Stages(store, Settings(), 0.0)
    named = {name: method_named(name).extractor(store.history, stages).names for name in METHODS}
    assert sorted(map(len, named.values())) == [1, 32, 33, 54, 54]


def test_model_a_on_a_post_with_everything(tmp_path):
    articles = (
        Article("https://one.example/a", "", "Dams burst. The dam bursts at night.", "Bo Reed"),
        Article("https://two.example/b", "", "Ada Quil saw the dam.", "Cy Dale and Ada Quill"),
    )
    account = Account("Ada Quill", "aq", "Writes on dams", at(-48), 1, 2, 3, 4, True)
    link = "https://two.example/b?utm_source=x"
    stream = Stream(
        [Target("s", "story", "Dam", time=at(1), articles=articles), Target("t", "story", "Vote")],
        [
            doc(0, "first", story="t", author="ada"),
            doc(1, "see", story="s", author="bo", links=("https://one.example/a",)),
            doc(2, f"see {link}", story="s", author="cy", time=at(2.5)),
            doc(3, "later", story="s", author="ada", time=at(3.25)),
            doc(4, "Awful dam bursting", story="s", author="ada", account=account, links=(link,)),
        ],
        [Judgment("t", "0", "useful", at(2)), Judgment("s", "3", "useful", at(9))],
        "negative",
    )
    *_, last = features(tmp_path, stream, Grid())
    day = at(0).timestamp() / 86_400
    moods = [last.pop(f"tweet_sentiment_{mood}") for mood in ("negative", "neutral", "positive")]
    assert (sum(moods), moods[0] > 0.5, moods[2]) == (pytest.approx(1), True, 0)
    assert np.isnan(last.pop("likes"))
    assert last == pytest.approx(
        {
            # Of 10 terms and 9 pairs, "dam" comes 4 times, and "burst" and "dam burst" twice.
            "hot_term_count_2": 2,
            "hot_term_count_5": 3,
            "hot_term_count_10": 3,
            "story_term_count": 3,
            "story_term_percentage": 1,
            "story_term_score": 8 / 19,
            "story_word_count": 3,
            "story_date": day + 1 / 24,
            "story_document_position": 1,
            "story_entity_related": 2,
            "story_featured_article": 0,
            "tweet_date": day + 4 / 24,
            "tweet_position_article": 1,
            "tweet_position_story": 3,
            "tweet_time_between_story_and_tweet": 3 * 3_600,
            "tweets_pr_story_last_1_hours": 1,
            "tweets_pr_story_last_2_hours": 2,
            "tweets_pr_story_last_3_hours": 3,
            "user_bio_term_count": 1,
            "user_created_at": day - 2,
            "user_followers_count": 1,
            "user_friends_count": 2,
            "user_statuses_count": 3,
            "user_favorites_count": 4,
            "user_verified": 1,
            "user_is_author": 1,
            "user_name_mentioned": 1,
            "user_techmeme_citations": 1,
            "user_techmeme_stories": 2,
        }
    )


def test_a_name_may_be_one_edit_off_unless_it_is_short():
    articles = Articles((Article(text="Said Joe Marlow."),))
    for name in ("marlow", "karlow", "arlow", "marlows", "malow", "marloe", "joemarlow", "joe"):
        assert articles.name_any([name])
    assert not articles.name_any(["jon", "mralow", "barlowe"])


def test_stories_with_no_text_no_posts_or_one_author_and_no_profiles(tmp_path):
    targets = [Target(name, "story", "?") for name in ("empty", "lone", "unsigned")]
    documents = [doc(n, "", story="lone", author="a") for n in range(30)]
    documents += [doc(n, "hello", story="unsigned") for n in range(30, 60)]
    judgments = [Judgment("lone", str(n), "useful", at(n)) for n in (3, 9, 28)]
    stream = Stream(targets, documents, judgments, "negative")
    rows = features(tmp_path, stream, GRID)
    lacking = ("user_followers_count", "user_is_author", "story_featured_article", *GRID.names)
    assert np.isnan([[row[name] for name in lacking] for row in rows]).all()
    assert "Model C" in study_stories(stream.write(tmp_path / "d", at(20)), trees=2)


@pytest.mark.parametrize("name", METHODS)
def test_each_model_learns(folder, runs, name):
    marked = mark(Dataset(folder), runs[name])
    assert marked.measures()["ap"] > 1.5 * marked.hits.mean()


@pytest.mark.parametrize("name", ["model-b", "model-bc"])
def test_restarts_batches_and_cutting_off_change_no_score(folder, runs, name):
    dataset, cut = Dataset(folder), 110
    with temporary_store(dataset) as store:
        intake = Intake(store, method=METHODS[name])
        intake.add_targets(dataset.numbered(Target), None)
        intake.add_judgments(enumerate(stories().until(at(cut)).judgments))
        documents = list(dataset.numbered(Document))
        for start in range(0, cut, 22):
            intake = Intake(store, method=METHODS[name], batch_size=7)
            intake.add_documents(documents[start : start + 22], None)
        assert list(store.assessments.since(at(70).timestamp())) == runs[name][: cut - 70]


def test_the_study_gives_each_model_the_answers_of_its_replay(folder, runs):
    dataset = Dataset(folder)
    experiments = Experiments(dataset, record_features(dataset, GRID, TREES, refuse, None))
    assert (
        experiments.lacking([name for name in GRID.names if "followers" in name or "cf(" in name])
        == []
    )
    for run, names in zip(runs.values(), MODELS.values(), strict=True):
        studied, replayed = experiments.streamed(names, TREES).marked, mark(dataset, run)
        np.testing.assert_allclose(studied.scores, replayed.scores, atol=1e-6)
        np.testing.assert_array_equal(studied.chosen, replayed.chosen)


def test_the_command_writes_one_report(folder, tmp_path):
    out = tmp_path / "report.html"
    result = CliRunner().invoke(app, ["stories", str(folder), "--trees", "2", "--out", str(out)])
    assert result.exit_code == 0, result.output
    page = out.read_text("utf-8")
    assert len(re.findall("<h2>", page)) == 6
    assert page.count("<img") == 4
    assert all(f"<td>{name}<td class=" in page for name in MODELS)
    assert len(re.findall(r"<td>\d\.\d{3} / \d\.\d{3}", page)) == 5 + 30


def test_a_dataset_without_stories_or_hits_is_refused(tmp_path):
    entities = Stream([ADA], [doc(0, "Ada Quill")], [], "ignore")
    with pytest.raises(InputError, match="no stories"):
        study_stories(entities.write(tmp_path / "a"))
    with pytest.raises(InputError, match="no hits"):
        study_stories(replace(stories(10), judgments=[]).write(tmp_path / "b"))


@pytest.mark.parametrize(
    ("errors", "statistic", "p"), [((50, 24), 8.45, 0.0037), ((71, 49), 3.68, 0.0552)]
)
def test_mcnemar_gives_the_answers_in_the_thesis(errors, statistic, p):
    first = np.repeat([False, False, True, True], [3, *errors, 9])
    second = np.repeat([False, True, False, True], [3, *errors, 9])
    test = McNemar.of(first, second)
    assert test == McNemar(3, *errors, 9)
    assert (test.statistic, test.p) == (
        pytest.approx(statistic, abs=0.006),
        pytest.approx(p, abs=1e-4),
    )


def test_importance_weighs_the_first_level_by_a_half():
    rows = np.column_stack([np.arange(40), np.zeros(40)])
    forest = RandomForestClassifier(4, max_features=None, random_state=0).fit(rows, rows[:, 0] > 20)
    assert importance(forest).tolist() == [0.5, 0]


def test_f1_by_cutoff_joins_ties_and_misses_what_was_never_scored():
    cutoffs, f1 = f1_by_cutoff(np.array([0.2, np.nan, 0.9, 0.2]), np.array([1, 1, 1, 0], bool))
    assert (cutoffs.tolist(), f1.tolist()) == ([0.9, 0.2], [2 / 4, 4 / 6])


def test_the_cutoff_cites_about_as_many_posts_as_the_editor_does():
    random = np.random.default_rng(0)
    rows = random.random((600, 2), np.float32)
    hits = rows[:, 0] > 0.9
    fitted = fit_forest(rows[:400], hits[:400], 16, with_cutoff=True)
    assert np.mean((fitted.scores(rows[400:]) >= fitted.cutoff()) == hits[400:]) > 0.97
