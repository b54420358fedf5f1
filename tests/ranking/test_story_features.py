"""The default's features for a story's posts."""

from math import exp, isnan, log

import pytest

from citeworthy import Article, Judgment, Target, replay
from citeworthy.model.records import HOUR, Account
from citeworthy.ranking.features import FEATURES, NAMES
from citeworthy.ranking.features.extractor import FeatureExtractor
from citeworthy.ranking.methods import Method
from citeworthy.ranking.rule import RuleRanker
from citeworthy.ranking.statistics.turns import Citations
from citeworthy.text.bylines import is_credited
from tests.support.streams import ADA, Stream, at, doc

LINK = "https://news.example/dam"
DAM = Target("dam", "story", "Dam", time=at(0), articles=(Article(LINK, author="By Cy Dale"),))
VOTE = Target("vote", "story", "Vote")


@pytest.fixture
def described(tmp_path):
    def describe(documents, judgments=()):
        rows = {}

        class Noting(FeatureExtractor):
            def describe(self, evidence):
                row = super().describe(evidence)
                rows[evidence.target.id, evidence.document.id] = dict(zip(NAMES, row, strict=True))
                return row

        stream = Stream([ADA, DAM, VOTE], documents, judgments, "negative")
        method = Method(RuleRanker.load, RuleRanker.train, lambda storage, context: Noting())
        list(replay(stream.write(tmp_path / "stream"), method=method, batch_size=2))
        return rows

    return describe


def test_a_reply_knows_its_parent_and_its_author_s_past(described):
    cy = Account("Cy Dale", followers=12, verified=False)
    rows = described(
        [
            doc(0, "hello", story="vote", author="cy", title="Dams and votes"),
            doc(1, "one two three", story="dam", author="bo", title="The dam"),
            doc(2, "yes", story="dam", author="cy", reply_to="1"),
            doc(3, "no", story="dam", author="bo", reply_to="elsewhere"),
            doc(5, "you and your you", story="dam", author="cy", reply_to="1", account=cy),
        ],
        [Judgment("dam", "2", "useful", at(2.5)), Judgment("dam", "3", "useful", at(9))],
    )
    expected = {
        "earlier_replies": 1,
        "parent_length": 3,
        "stray_reply": 0,
        "headline_echo": 0.5,
        "story_age": 5 * HOUR,
        "since_story_cited": 3 * HOUR,
        "since_author_cited": 3 * HOUR,
        "author_tenure": 5 * HOUR,
        "author_absence": 3 * HOUR,
        "since_author_opened": 5 * HOUR,
        "author_openings": 1 / 3,
        "author_lift": log(2 / 1.1),
        "second_person": 300 / 9,
        "story_pace": exp(-2) + exp(-3) + exp(-4),
        "weekday": 0,
        "followers": 12,
        "verified": 0,
        "wrote_article": 1,
    }
    assert {name: rows["dam", "5"][name] for name in expected} == pytest.approx(expected)
    assert rows["dam", "3"]["stray_reply"] == 1
    assert (rows["dam", "1"]["headline_echo"], rows["dam", "1"]["cross_posted"]) == (0.5, 0)
    assert isnan(rows["dam", "2"]["since_story_cited"])


def test_posts_tied_by_a_link_take_their_places_in_the_story(described):
    rows = described([doc(n, f"read {LINK}", author="bo", links=(LINK,)) for n in (1, 2, 3)])
    assert [(row["position"], row["links_story"]) for row in rows.values()] == [
        (position, 1) for position in range(3)
    ]


def test_a_thread_that_began_before_its_story_is_not_opened_again(described):
    reply = doc(1, "yes", story="dam", reply_to="-1", author="bo", title="Re: the dam")
    rows = described([doc(-1, "early", story="dam"), reply])
    assert list(rows) == [("dam", "1")]
    assert (rows["dam", "1"]["position"], rows["dam", "1"]["stray_reply"]) == (1, 0)
    assert isnan(rows["dam", "1"]["cross_posted"])


def test_they_are_missing_for_an_entity_named_in_a_story_s_post(described):
    row = described([doc(1, "Ada Quill spoke", story="dam", author="bo")])["ada", "1"]
    names = [f.name for f in FEATURES if f.subject in ("story_posts", "story_authors")]
    assert len(names) > 20
    assert all(isnan(row[name]) for name in names)


def test_a_citation_that_is_taken_back_leaves_no_trace():
    changed, never = Citations(), Citations()
    changed.add(5.0, 0.1, True, None)
    changed.add(5.0, 0.1, False, True)
    never.add(5.0, 0.1, False, None)
    assert changed == never


@pytest.mark.parametrize(
    ("author", "credited"),
    [
        ("Ada Quill", True),
        ("@ada_quill", True),
        ("adaquill@mastodon.example", True),
        ("adaquill.bsky.social", True),
        ("Ada", False),
        ("", False),
    ],
)
def test_a_byline_credits_a_name_or_a_handle(author, credited):
    assert is_credited(doc(0, "", author=author), ["By Bo Reed and Ada Quill / Wire"]) == credited
