-- A row for each article that repeats an earlier one. `original` names the group even when that
-- document is gone, so a document's group is coalesce(copies.original, documents.number).
CREATE TABLE copies (
    document INTEGER PRIMARY KEY,
    original INTEGER NOT NULL
);
CREATE INDEX copies_by_original ON copies (original);

-- A fixed number of slots, each with the latest original that had a fingerprint there.
CREATE TABLE fingerprints (
    slot INTEGER PRIMARY KEY,
    fingerprint INTEGER NOT NULL,
    document INTEGER NOT NULL
);

-- The stories that can take documents, targets or not. Each is looked at again when it is `due`.
-- `given` is the stream's clock when the editor added or changed it, until it has been read.
-- A `quiet` one takes no posts, unless an article revives it.
CREATE TABLE open_stories (
    id TEXT PRIMARY KEY,
    due REAL NOT NULL,
    given REAL,
    quiet INTEGER NOT NULL DEFAULT 0,
    cluster BLOB
);
CREATE INDEX open_stories_by_due ON open_stories (due, id);

-- The story that each article joined on arrival.
CREATE TABLE story_articles (
    document INTEGER PRIMARY KEY,
    story TEXT NOT NULL,
    time REAL NOT NULL
);
CREATE INDEX story_articles_by_story ON story_articles (story);
CREATE INDEX story_articles_by_time ON story_articles (time);

CREATE TRIGGER stories_lose_document AFTER DELETE ON documents BEGIN
    DELETE FROM copies WHERE document = old.number;
    DELETE FROM story_articles WHERE document = old.number;
END;

CREATE VIEW given_stories (id, begins, clock) AS
SELECT id,
    coalesce(CAST(strftime('%s', json_extract(record, '$.time')) AS REAL), -1e12),
    coalesce((SELECT arrival FROM documents ORDER BY number DESC LIMIT 1), -1e12)
FROM targets WHERE watched AND NOT formed AND json_extract(record, '$.kind') = 'story';

INSERT INTO open_stories (id, due, given) SELECT * FROM given_stories;

CREATE TRIGGER story_added AFTER INSERT ON targets BEGIN
    INSERT INTO open_stories (id, due, given) SELECT * FROM given_stories WHERE id = new.id
    ON CONFLICT (id) DO UPDATE SET due = excluded.due, given = excluded.given, quiet = 0;
END;
CREATE TRIGGER story_made_entity AFTER INSERT ON targets
WHEN json_extract(new.record, '$.kind') = 'entity' BEGIN
    DELETE FROM open_stories WHERE id = new.id;
END;
CREATE TRIGGER story_changed AFTER UPDATE ON targets BEGIN
    INSERT INTO open_stories (id, due, given) SELECT * FROM given_stories WHERE id = new.id
    ON CONFLICT (id) DO UPDATE SET due = excluded.due, given = excluded.given, quiet = 0;
END;
