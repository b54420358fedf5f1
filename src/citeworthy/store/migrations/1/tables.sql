-- Times are Unix seconds. A `record` is JSON, as in docs/formats.md.
CREATE TABLE targets (
    id TEXT PRIMARY KEY,
    record TEXT NOT NULL,
    watched INTEGER NOT NULL
);
CREATE TABLE documents (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    arrival REAL NOT NULL,
    dated REAL NOT NULL,
    record TEXT NOT NULL
);

-- Every judgment ever made, by the ids it was given with: its document may be yet to come.
-- One made at the inbox also has the stream's clock at that moment.
CREATE TABLE judgments (
    number INTEGER PRIMARY KEY,
    target TEXT NOT NULL,
    document TEXT NOT NULL,
    grade TEXT NOT NULL,
    made REAL NOT NULL,
    due REAL NOT NULL,
    clock REAL,
    stage TEXT NOT NULL CHECK (stage IN ('waiting', 'ready', 'learned'))
);
CREATE INDEX judgments_by_pair ON judgments (document, target);
CREATE INDEX judgments_ready ON judgments (due) WHERE stage = 'ready';

-- What has been learned for each pair: its latest judgment, or silence (no grade).
CREATE TABLE outcomes (
    number INTEGER PRIMARY KEY,
    target TEXT NOT NULL,
    document INTEGER NOT NULL REFERENCES documents,
    grade TEXT,
    made REAL,
    UNIQUE (document, target)
);

CREATE TABLE feature_layouts (
    number INTEGER PRIMARY KEY,
    names TEXT NOT NULL UNIQUE
);
-- Hindsight marks features that were worked out when the pair's outcome was already known.
CREATE TABLE assessments (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    target TEXT NOT NULL,
    document INTEGER NOT NULL REFERENCES documents,
    made REAL NOT NULL,
    mentions TEXT NOT NULL,
    layout INTEGER NOT NULL REFERENCES feature_layouts,
    features BLOB NOT NULL,
    hindsight INTEGER NOT NULL,
    score REAL,
    grade TEXT,
    UNIQUE (document, target)
);
CREATE INDEX assessments_by_time ON assessments (made);
CREATE INDEX assessments_by_score ON assessments (score);
CREATE INDEX assessments_by_target ON assessments (target, document);

CREATE TABLE history (
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    expires REAL NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (name, key)
);
CREATE INDEX history_by_expiry ON history (expires);

CREATE TABLE state (
    key TEXT PRIMARY KEY,
    value BLOB NOT NULL
);
