-- Regular digests. `record` is a `Delivery` as JSON.
CREATE TABLE digest_schedules (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    record TEXT NOT NULL UNIQUE,
    due REAL NOT NULL,
    last_sent REAL,
    failures INTEGER NOT NULL DEFAULT 0,
    error TEXT NOT NULL DEFAULT ''
);

-- A reader is a hash of a destination. It is `busy_until` a delivery ends, or must have died.
CREATE TABLE digest_readers (
    reader TEXT PRIMARY KEY,
    busy_until REAL NOT NULL
) WITHOUT ROWID;

-- How far each reader's digests have got, for one target or for all ('').
CREATE TABLE digest_marks (
    reader TEXT NOT NULL,
    target TEXT NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (reader, target)
) WITHOUT ROWID;

CREATE TABLE digest_sent (
    document TEXT NOT NULL,
    reader TEXT NOT NULL,
    PRIMARY KEY (document, reader)
) WITHOUT ROWID;
CREATE TRIGGER digest_on_dropped_document AFTER DELETE ON documents BEGIN
    DELETE FROM digest_sent WHERE document = old.id;
END;

-- Candidates that a publication did not cite. From `due` on they are learned as silence.
CREATE TABLE passed_over (
    document TEXT NOT NULL,
    target TEXT NOT NULL,
    due REAL NOT NULL,
    learned INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (document, target)
) WITHOUT ROWID;
CREATE INDEX passed_over_ready ON passed_over (due) WHERE NOT learned;
CREATE TRIGGER passed_over_on_unlearning AFTER DELETE ON outcomes BEGIN
    UPDATE passed_over SET learned = 0
    WHERE document = (SELECT id FROM documents WHERE number = old.document) AND target = old.target;
END;
CREATE TRIGGER passed_over_on_dropped_document AFTER DELETE ON documents BEGIN
    DELETE FROM passed_over WHERE document = old.id;
END;
