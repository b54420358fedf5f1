import json
from contextlib import suppress
from copy import deepcopy
from datetime import timedelta

import pytest

from citeworthy import Document, Follow, InputError, read_records
from citeworthy.formats.readers import bluesky, mastodon, x
from citeworthy.formats.readers.validation import validate
from citeworthy.model.records import Deletion, Like
from tests.support.samples import (
    PUBLIC,
    SEEN,
    activity,
    commit,
    json_lines,
    outbox,
    read_all,
    status,
    tweet,
    x_table,
)

OWN = "at://did:plc:ada/app.bsky.feed.post/1"
OTHER = "at://did:plc:bo/app.bsky.feed.post/9"
FEATURES = [{"tag": "हिन्दी"}, {"uri": "https://gazette.test/tide"}, {"did": "did:plc:bo"}]
POST = {
    "text": "🌊 #हिन्दी gazette.test/ti…",
    "langs": ["en-GB"],
    "tags": ["tide"],
    "facets": [{"index": {"byteStart": 90, "byteEnd": 999}, "features": FEATURES}],
    "reply": {"parent": {"uri": OTHER}, "root": {"uri": OTHER + "0"}},
    "embed": {
        "$type": "app.bsky.embed.recordWithMedia",
        "record": {"record": {"uri": OTHER + "1"}},
        "media": {"external": {"uri": "https://gazette.test/card"}},
    },
}
V2_REPLY = {
    "data": [
        {"id": "1928964946000000002", "text": "RT @bo: A lo…", "author_id": "7",
         "referenced_posts": [{"type": "retweeted", "id": "5"}]},
        {"id": "1928964946000000001", "text": "Sho…", "author_id": "7", "conversation_id": "4",
         "created_at": "2025-05-01T00:00:00Z", "public_metrics": {"like_count": 3},
         "referenced_tweets": [{"type": "replied_to", "id": "5"}, {"type": "quoted", "id": "6"}],
         "note_tweet": {"text": "R&amp;D in full", "entities": {
             "hashtags": [{"tag": "tide"}], "mentions": [{"username": "Ada"}],
             "urls": [{"expanded_url": "https://a.test"}, {"url": "https://x.com/b/status/6"}]}}},
    ],
    "includes": {
        "users": [{"id": "7", "username": "ada", "public_metrics": {"followers_count": 9}}],
        "tweets": [{"id": "5", "text": "A long post"}],
    },
}  # fmt: skip


def in_second_dialect(frame):
    kind = frame["kind"]
    body = frame[kind] if kind == "commit" else {kind: frame[kind]}
    payload = {"$type": f"network.bsky.jetstream.subscribeEvents#{kind}", "seq": 5, **body}
    return {"$type": "message", "payload": payload | {"did": frame["did"], "time": str(SEEN)}}


@pytest.mark.parametrize("dialect", [lambda frame: frame, in_second_dialect])
def test_jetstream(tmp_path, dialect):
    gone = {"did": "did:plc:ada", "time_us": 1_748_736_000_000_000, "kind": "account"}
    frames = [
        commit("feed.post", POST),
        commit("feed.post", {"text": "Again", "createdAt": "9999-01-01T00:00:00Z"}, "update"),
        commit("feed.repost", {"subject": {"uri": OTHER}}),
        commit("feed.like", {"subject": {"uri": OTHER}}),
        commit("graph.follow", {"subject": "did:plc:bo"}),
        commit("graph.block", {"subject": "did:plc:bo"}),
        commit("feed.post", operation="delete"),
        gone | {"account": {"active": False, "status": "throttled"}},
        gone | {"account": {"active": False, "status": "deactivated"}},
    ]
    (post, edit, repost, *rest), *told = read_all(
        tmp_path / "in", json_lines(*map(dialect, frames))
    )
    assert (post.id, post.author, post.lang, post.time) == (OWN, "did:plc:ada", "en", SEEN)
    assert (post.tags, post.mentioned) == (("हिन्दी", "tide"), ("did:plc:bo",))
    assert post.links == ("https://gazette.test/tide", "https://gazette.test/card")
    assert (post.reply_to, post.thread, post.quote_of) == (OTHER, OTHER + "0", OTHER + "1")
    assert (edit.id, edit.time, edit.edited, edit.thread) == (OWN, SEEN, SEEN, OWN)
    assert (repost.repost_of, repost.text) == (OTHER, "")
    assert rest == [
        Like("did:plc:ada", OTHER, SEEN),
        Follow("did:plc:ada", "did:plc:bo", SEEN),
        Deletion(OWN, time=SEEN),
        Deletion(author="did:plc:ada", time=SEEN),
    ]
    assert told == [[], []]
    assert bluesky.jetstream_position(dialect(frames[0])).time_us == 1_748_736_000_000_000
    assert [each.id for each in read_records(tmp_path / "in", Document)] == [OWN, OWN]


def test_a_bluesky_thread_with_profiles():
    author = {
        "did": "did:plc:ada",
        "handle": "ada.test",
        "labels": [{"val": "!no-unauthenticated"}],
    }
    parent, post = ({"uri": uri, "author": author, "record": POST} for uri in (OTHER, OWN))
    thread = {"post": post, "parent": {"post": parent}, "replies": [{"notFound": True}]}
    found = bluesky.reply_events({"thread": thread})
    assert [each.id for each in found] == [OTHER, OWN]
    assert (found[0].account.handle, found[0].account.members_only) == ("ada.test", True)


def test_mastodon_spans_join_into_words_and_links():
    content = (
        '<p><a href="https://town.test/tags/tide" class="mention hashtag">#<span>Tide</span></a>'
        '<br>up</p><p><a href="https://gazette.test/high-tide"><span class="invisible">https://'
        '</span><span>gazette.test/high</span><span class="invisible">-tide</span></a></p>'
    )
    mentions = [{"username": "Bo", "url": "https://bay.test/@Bo"}]
    [post] = mastodon.status_events(status(1, content, mentions=mentions, spoiler_text="Sea"), {})
    assert post.text == "Sea\n\n#Tide\nup\n\nhttps://gazette.test/high-tide"
    assert (post.links, post.mentioned) == (("https://gazette.test/high-tide",), ("bo@bay.test",))
    assert (post.author, post.account.followers) == ("ada@town.test", None)


def test_a_mastodon_timeline_lists_replies_before_their_parents(tmp_path):
    timeline = [
        status(6, reblog=status(5)),
        status(4, visibility="direct"),
        status(3, in_reply_to_id="2"),
        status(2, in_reply_to_id="1"),
        status(1),
    ]
    (original, boost, third, second, first), _, notes = read_all(
        tmp_path / "in", json.dumps(timeline)
    )
    assert (boost.repost_of, boost.text, original.text) == (original.id, "", "Tide")
    assert (third.reply_to, third.thread, first.thread) == (second.id, first.id, first.id)
    assert notes == ["left out posts that are not public: 1"]


def test_a_saved_mastodon_stream(tmp_path):
    stream = f":)\n\nevent: update\ndata: {json.dumps(status(1))}\n\nevent: delete\ndata: 1\n\n"
    (post, deletion), *_ = read_all(tmp_path / "in", stream)
    assert deletion == Deletion(post.id)


def test_a_mastodon_archive_leaves_out_and_counts_what_is_not_public(tmp_path):
    followers, bo = "https://town.test/users/ada/followers", "https://bay.test/users/bo"
    audiences = [([PUBLIC], []), ([followers], [PUBLIC]), ([followers], []), ([bo], [])]
    posts = outbox(*(activity(n, *audience) for n, audience in enumerate(audiences)))
    found, _, notes = read_all(tmp_path / "outbox.json", posts)
    assert [each.text for each in found] == ["Post 0", "Post 1"]
    assert {each.author for each in found} == {"ada@town.test"}
    assert notes == ["left out posts that are not public: 2"]


def test_an_x_reply_is_kept_from_learning_unless_the_user_says(tmp_path):
    (post, repost), *_ = read_all(tmp_path / "in", json_lines(V2_REPLY, {"meta": {}}))
    assert (post.text, post.tags, post.links) == ("R&D in full", ("tide",), ("https://a.test",))
    assert (post.reply_to, post.thread, post.quote_of, post.mentioned) == ("5", "4", "6", ("7",))
    assert (post.author, post.account.followers, post.likes) == ("7", 9, 3)
    assert (repost.text, repost.repost_of) == ("RT @bo: A long post", "5")
    assert abs(repost.time - SEEN) < timedelta(days=1)
    assert post.no_learning
    assert not next(read_records(tmp_path / "in", Document, learn_from_x=True)).no_learning


def test_an_edited_x_post_keeps_its_first_id():
    versions = ["1928964946000000001", "1928965946000000001"]
    [post] = x.post_events({"id": versions[1], "text": "b", "edit_history_tweet_ids": versions})
    assert post.id == versions[0]
    assert post.edited > post.time


def test_an_x_archive(tmp_path):
    chain = [tweet(n, in_reply_to_status_id_str=str(n - 1)) for n in (3, 2)]
    long = {"createdAt": "2025-06-01T00:04:00.000Z", "core": {"text": "Long and whole"}}
    files = {
        "account.js": x_table("account", "account", {"accountId": "7", "username": "ada"}),
        "tweet.js": x_table("tweet", "tweet", tweet(1, favorite_count="2")),
        "tweets.js": x_table("tweets", "tweet", *chain),
        "tweets-part1.js": x_table("tweets", "tweet", tweet(4, "Long an…")),
        "note-tweet.js": x_table("note_tweet", "noteTweet", long),
        "like.js": x_table("like", "like", {"tweetId": "9"}),
        "follower.js": x_table("follower", "follower", {"accountId": "8"}),
        "following.js": x_table("following", "following", {"accountId": "6"}),
        "deleted-tweets.js": x_table("deleted_tweets", "tweet", tweet(5)),
        "twitter-circle-tweet.js": x_table("twitter_circle_tweet", "tweet", tweet(6)),
        "direct-messages.js": x_table("direct_messages", "dmConversation", {"messages": [{}, {}]}),
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    found, problems, notes = read_all(tmp_path)
    posts = {each.id: each for each in found if isinstance(each, Document)}
    assert (sorted(posts), problems) == (["1", "2", "3", "4"], [])
    assert (posts["1"].author, posts["1"].url) == ("7", "https://x.com/ada/status/1")
    assert (posts["1"].likes, posts["1"].no_learning) == (2, False)
    assert (posts["3"].thread, posts["4"].text) == ("1", "Long and whole")
    assert set(found) - set(posts.values()) == {Like("7", "9"), Follow("8", "7"), Follow("7", "6")}
    assert "left out posts that are not public: 3" in notes


def test_a_bad_post_costs_only_itself(tmp_path):
    posts = json_lines(tweet(1), tweet(2, created_at="never"), tweet(3, "x" * 2_000_001), tweet(4))
    found, problems, _ = read_all(tmp_path / "in", posts)
    assert [each.id for each in found] == ["1", "4"]
    assert [problem.line for problem in problems] == [2, 3]


def spoiled(value):
    """Every copy of a JSON value with one part of it replaced."""
    yield from (None, -1, "\ud800", [[]], {"a": 1}, 1e400)
    if not isinstance(value, dict | list):
        return
    for key in value if isinstance(value, dict) else range(len(value)):
        for part in spoiled(value[key]):
            copy = deepcopy(value)
            copy[key] = part
            yield copy


@pytest.mark.parametrize(
    ("parse", "good"),
    [
        (bluesky.jetstream_events, commit("feed.post", POST)),
        (bluesky.jetstream_events, commit("feed.post", operation="delete")),
        (lambda each: mastodon.status_events(each, {}), status(2, reblog=status(1))),
        (lambda each: mastodon.activity_events(each, None, {}), activity(1, [PUBLIC])),
        (x.reply_events, V2_REPLY),
        (x.post_events, tweet(2, user={"screen_name": "ada"}, retweeted_status=tweet(1))),
    ],
)
def test_any_wrong_field_gives_a_sound_record_or_a_clear_error(parse, good):
    assert parse(good)
    for value in spoiled(good):
        with suppress(InputError):
            assert all(validate(event) == event for event in parse(value))


def test_a_link_card_is_quoted_below_the_post(tmp_path):
    card = {"uri": "https://a.test/1", "title": "Pier shut", "description": "For\nrepairs"}
    embed = {"$type": "app.bsky.embed.external", "external": card}
    for saved in (
        commit("feed.post", {"text": "Oh no", "embed": embed}),
        status(1, content="Oh no", card=card | {"url": card["uri"]}),
    ):
        [found], *_ = read_all(tmp_path / "in", json_lines(saved))
        assert (found.text, found.links) == ("Oh no\n\n> Pier shut\n> For repairs", (card["uri"],))
