"""Small made-up files in the formats that other programs write."""

import json
from datetime import UTC, datetime

from citeworthy.formats.files import open_files
from citeworthy.formats.reading import Reading

SEEN = datetime(2025, 6, 1, tzinfo=UTC)
PUBLIC = "https://www.w3.org/ns/activitystreams#Public"
PROSE = "The harbour board met on Monday and agreed to dredge the channel before the winter. "


def read_all(path, content=None):
    """The records, problems and notes of a path, which is first given any content."""
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    problems = []
    reading = Reading(problems.append)
    records = [record for file in open_files([path], reading) for _, record in file.read()]
    return records, problems, reading.notes()


def json_lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def item(title="Tide", **fields):
    fields = {"title": title, **fields}
    return f"<item>{''.join(f'<{tag}>{text}</{tag}>' for tag, text in fields.items())}</item>"


def rss(*items, home="https://gazette.test/"):
    channel = f"<title>Gazette</title><link>{home}</link><ttl>90</ttl>{''.join(items)}"
    return f'<rss version="2.0"><channel>{channel}</channel></rss>'


def page(body=PROSE * 4, head="", around=""):
    article = f"<article><h1>Dredging agreed</h1><p>{body}</p></article>"
    head = f"<head><title>Dredging agreed</title>{head}</head>"
    return f'<!DOCTYPE html><html lang="en-GB">{head}<body>{article}{around}</body></html>'


def commit(collection, record=None, operation="create", rkey="1", time_us=1_748_736_000_000_000):
    details = {"operation": operation, "collection": f"app.bsky.{collection}", "rkey": rkey}
    details |= {"record": {"createdAt": "2025-06-01T00:00:00Z", **record}} if record else {}
    return {"did": "did:plc:ada", "time_us": time_us, "kind": "commit", "commit": details}


def status(number, content="<p>Tide</p>", **fields):
    return {
        "id": str(number),
        "uri": f"https://town.test/users/ada/statuses/{number}",
        "created_at": f"2025-06-01T00:{number:02}:00Z",
        "account": {"username": "Ada", "url": "https://town.test/@Ada", "followers_count": -1},
        "content": content,
        **fields,
    }


def activity(number, to, cc=()):
    note = {"id": f"https://town.test/s/{number}", "content": f"<p>Post {number}</p>"}
    fields = {"type": "Create", "actor": "https://town.test/users/ada", "to": to, "cc": cc}
    return {**fields, "published": "2025-06-01T00:00:00Z", "object": note}


def outbox(*activities):
    return json.dumps(
        {"@context": "https://www.w3.org/ns/activitystreams", "orderedItems": activities}
    )


def tweet(number, text="Tide", **fields):
    time = f"Sun Jun 01 00:{number:02}:00 +0000 2025"
    return {"id_str": str(number), "created_at": time, "full_text": text, **fields}


def x_table(name, key, *items):
    return f"window.YTD.{name}.part0 = {json.dumps([{key: each} for each in items], indent=2)}"
