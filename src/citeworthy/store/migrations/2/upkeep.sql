-- By the machine's clock, every document up to `document` had come in by `time`.
CREATE TABLE receipts (
    time REAL PRIMARY KEY,
    document INTEGER NOT NULL
) WITHOUT ROWID;

-- Digests of the latest documents that retention deleted, so that they are known when met again.
CREATE TABLE pruned (
    number INTEGER PRIMARY KEY,
    digest INTEGER NOT NULL UNIQUE
);

-- Likes of a document, or follows of an account, that no kept document has had a use for `since`.
CREATE TABLE strays (
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    since REAL NOT NULL,
    checked REAL NOT NULL,
    PRIMARY KEY (kind, key)
) WITHOUT ROWID;

-- The documents that have changed, in order, for a rebuild to catch up with.
CREATE TABLE revised (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    document INTEGER NOT NULL UNIQUE
);
CREATE TRIGGER revised_on_revision AFTER UPDATE OF record ON documents BEGIN
    REPLACE INTO revised (document) VALUES (new.number);
END;

CREATE TRIGGER upkeep_on_dropped_document AFTER DELETE ON documents BEGIN
    DELETE FROM assessments WHERE document = old.number;
    DELETE FROM outcomes WHERE document = old.number;
    DELETE FROM likes WHERE document = old.id;
    DELETE FROM revised WHERE document = old.number;
END;

-- 0 in MessagePack: what format 1 learned is to be rebuilt.
INSERT INTO state SELECT 'models version', x'00' FROM documents LIMIT 1;
