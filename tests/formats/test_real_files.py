"""Every real file converts with the right number of documents, or is refused for a reason."""

import json
import re

import pytest

from citeworthy import Document, InputError, read_records

NO_FORMAT = "expected a feed, page, archive or saved posts"
# The first pattern that fits a file gives its documents, or the words of its refusal.
EXPECTED = {
    "*.md": NO_FORMAT,
    "*/SOURCE.txt": NO_FORMAT,
    "bluesky/bluesky-posts.json": 123,
    "bluesky/bluesky-profiles.json": "holds profiles of accounts, and no posts",
    "bluesky/firehose-posts.json": 9,
    "bluesky/get_follows.json": "holds follows, not documents",
    "bluesky/jetstream-v1-capture.jsonl": 17,
    "bluesky/thread_*": 1,
    "feeds/*.opml": "holds sources, not documents",
    "feeds/*.json": lambda data: len(json.loads(data)["items"]),
    "feeds/*": lambda data: len(re.findall(rb"</(?:item|entry)>", data)),
    "kba/2014/*topics.json": "holds targets, not documents",
    "kba/2014/*cutoff.tsv.gz": "holds judgments, not documents",
    "kba/2014/*baseline*": "this is a run",
    "kba/chunks/MAINSTREAM*": 15,
    "kba/chunks/WEBLOG*": 31,
    "kba/filter-run.json": "line 65: the JSON is damaged",
    "kba/filter-topics.json": NO_FORMAT,
    "mastodon/archive/actor.json": "holds profiles of accounts, and no posts",
    "mastodon/archive/likes.json": "holds likes, not documents",
    "mastodon/archive/outbox.json": 1185,
    "mastodon/documented-events.sse": 9,
    "mastodon/statuses.json": 631,
    "pages/*lanouvellerepublique*": 0,
    "pages/*": 1,
    "techmeme/2018*": 3,
    "techmeme/*": 2,
    "warc/*": 1,
    "wikidata/*": "holds Wikidata entities",
    "wikipedia/*": "is a Wikipedia dump",
    "x/api-v2/brexit.jsonl": 100,
    "x/api-v2/*flat.jsonl": 100,
    "x/api-v2/streaming_output_with_error.jsonl": 7,
    "x/api-v2/tweets_compliance.jsonl": "holds deletions, not documents",
    "x/api-v2/users.jsonl": "holds profiles of accounts, and no posts",
    "x/api-v?/*": 1,
    "x/archive/data/following.js": "holds follows, not documents",
    "x/archive/data/like.js": "holds likes, not documents",
    "x/archive/data/tweets.js": 1758,
}
PROBLEMS = {
    "streaming_output_with_error.jsonl": [8],
    "trafilatura-lanouvellerepublique.fr.martin.html": [0],
}


def test_every_file(shared):
    paths = [path for path in (shared / "formats").rglob("*") if path.is_file()]
    assert len(paths) > 100
    for path in paths:
        expected = next(value for pattern, value in EXPECTED.items() if path.match(pattern))
        problems = []
        if isinstance(expected, str):
            with pytest.raises(InputError, match=expected):
                read_records(path, Document)
            continue
        documents = list(read_records(path, Document, on_problem=problems.append))
        assert len(documents) == (
            expected(path.read_bytes()) if callable(expected) else expected
        ), path
        assert [problem.line for problem in problems] == PROBLEMS.get(path.name, []), path
        if path.parent.name == "feeds":
            assert len({each.id for each in documents}) == len(documents), path
        if path.parent.name in ("feeds", "pages") and "\ufffd".encode() not in path.read_bytes():
            assert not any("\ufffd" in each.title + each.text for each in documents), path
