from math import exp, log

import pytest
from typer.testing import CliRunner

from citeworthy import NotFoundError, evaluate
from citeworthy.candidates.tags.posts import Post, tags_of
from citeworthy.cli import app
from citeworthy.cli.output import write_lines
from citeworthy.experiments.papers.tags import methods
from citeworthy.experiments.papers.tags.corpus import Corpus, Search
from citeworthy.experiments.papers.tags.pairs import CandidateScope, PairFinder
from citeworthy.experiments.papers.tags.social import SocialGraph
from citeworthy.experiments.tags import replay_tags
from citeworthy.model.records import Follow, Like
from tests.support.streams import at, doc
from tests.support.tagged import write_dataset

FOLLOWS = [Follow(*pair) for pair in ("ab", "ac", "ax", "ba", "bx", "cy", "xb", "xa")]
LIKES = [Like("a", "1"), Like("a", "2"), Like("b", "2"), Like("c", "1", at(99))]
POSTS = [
    doc(1, "red kite #Birds", author="a"),
    doc(2, "red fox #Birds #Foxes", author="b"),
    doc(3, "blue whale #Sea", author="c"),
    doc(4, "red kite nest #Nests", author="d"),
    doc(5, "hello @B", author="a"),
    doc(6, "hello @d", author="a"),
    doc(7, "thanks", author="b", reply_to="5"),
]


@pytest.fixture(autouse=True)
def _little_training(monkeypatch):
    monkeypatch.setattr(methods, "TRAINING_POSTS", 12)
    monkeypatch.setattr(methods, "PERSONAL_POSTS", 4)
    monkeypatch.setattr(methods, "FEWEST_PERSONAL_POSTS", 4)


def corpus_of(documents, follows=FOLLOWS):
    corpus = Corpus(SocialGraph(follows, LIKES))
    for document in documents:
        corpus.see(Post(document, document.time.timestamp()), tags_of(document))
    return corpus


def ask(corpus, text="red kite"):
    return corpus.query(Post(doc(10, text, author="a"), at(10).timestamp()))


def described(corpus, reach, query=None):
    tags, rows = PairFinder(corpus).pairs(query or ask(corpus), reach)
    names = [corpus.index.tags[tag].spelling for tag in tags]
    return {
        name: dict(zip(reach.features, row, strict=True))
        for name, row in zip(names, rows, strict=True)
    }


def test_the_nine_features_as_worked_out_from_their_definitions():
    found = described(corpus_of(POSTS), CandidateScope())
    assert found.keys() == {"Birds", "Foxes", "Sea"}
    assert 0 == found["Sea"]["similarity"] < found["Foxes"].pop("similarity") < 1
    assert found["Foxes"] == pytest.approx(
        {
            "recency": exp(-8 * 3600 / 60_000),
            "trend": 1 / 4,
            "attention": (1 / 2 + 1) / 2,
            "favourites": 1 / 2,
            "mutual friends": 1 / 4,
            "mutual followers": 1 / 3,
            "common hashtags": 1 / 2,
            "reciprocal": 1,
        }
    )
    assert (found["Sea"]["reciprocal"], found["Sea"]["favourites"]) == (0.5, 0)


def test_the_limited_circle_and_candidates_by_content():
    corpus = corpus_of(POSTS)
    assert described(corpus, CandidateScope((1, 0))).keys() == {"Birds", "Foxes"}
    found = described(corpus, CandidateScope((1, 0), content=True))
    assert found.keys() == {"Birds", "Foxes", "Nests"}
    assert (found["Nests"]["hashtag popularity"], found["Foxes"]["hashtag popularity"]) == (1, 0)


def test_a_timeline_counts_untagged_posts_too():
    corpus = corpus_of(POSTS)
    assert [list(corpus.timeline("a", 4, latest)) for latest in (2, 3)] == [[], [0]]


def test_bm25_on_a_hashtags_bag_of_words():
    corpus = corpus_of(POSTS)
    # "red" is twice in the 4 words of #Birds, and in 3 of 4 bags that average 11/4 words.
    expected = log(1 + 1.5 / 3.5) * 2 * 2.2 / (2 + 1.2 * (0.25 + 0.75 * 4 / 2.75))
    assert Search(corpus, ask(corpus, "red")).bag_scores()[0] == pytest.approx(expected)


def test_a_training_post_sees_nothing_that_came_after_it():
    documents = [*POSTS, doc(10, "red kite #Late", author="a"), doc(11, "red @a #Sea", author="b")]
    later = corpus_of(documents, [*FOLLOWS, Follow("a", "d", at(11))])
    reach = CandidateScope((50, 20), content=True, topics=True)
    assert described(later, reach, later.queries[4]) == described(corpus_of(POSTS), reach)


def test_companions_of_a_tag():
    corpus = corpus_of(POSTS)
    assert PairFinder(corpus).companions(ask(corpus), 0) == [corpus.index.tag_numbers["foxes"]]


@pytest.mark.parametrize("method", ["tweetsense", "e-tweetsense"])
def test_replay_with_a_method_of_the_thesis(tmp_path, method):
    folder = write_dataset(tmp_path / "data")
    write_lines(replay_tags(folder, method=method), tmp_path / "run.jsonl", ())
    assert evaluate(folder, tmp_path / "run.jsonl")["hit@1"] > 0.6


def test_the_thesis_answers_from_the_first_post_on(tmp_path):
    folder = write_dataset(tmp_path / "data", count=12, test_from=0)
    run = list(replay_tags(folder, method="e-tweetsense-personal"))
    assert run[0].tags == [] and run[-1].tags


def test_an_unknown_method_is_told_the_known_ones(tmp_path):
    with pytest.raises(NotFoundError, match="e-tweetsense"):
        list(replay_tags(write_dataset(tmp_path / "data"), method="rule"))


def test_the_report_has_every_method_and_experiment(tmp_path):
    folder, out = write_dataset(tmp_path / "data", 150, 125), tmp_path / "report.html"
    result = CliRunner().invoke(app, ["study", "tags", str(folder), f"--out={out}", "--posts=4"])
    assert result.exit_code == 0, result.exception
    page = out.read_text()
    for part in (
        *methods.CONFIGURATIONS,
        "sample of 4",
        "no follows",
        "LDA similarity",
        "Coverage",
    ):
        assert part in page
