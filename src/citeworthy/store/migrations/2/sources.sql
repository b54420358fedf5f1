-- `documents` counts all that a source ever brought, since retention deletes most of them.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    record TEXT NOT NULL,
    documents INTEGER NOT NULL DEFAULT 0,
    notice TEXT NOT NULL DEFAULT ''
);

-- Each job that a source needs done again and again, with its place in the stream and its health.
CREATE TABLE source_tasks (
    source INTEGER NOT NULL,
    name TEXT NOT NULL,
    health TEXT NOT NULL DEFAULT '{}',
    cursor BLOB,
    PRIMARY KEY (source, name)
);

-- `key` is what the service calls a post, where it has to be asked about edits and deletions.
CREATE TABLE source_documents (
    document INTEGER NOT NULL,
    source INTEGER NOT NULL,
    key TEXT,
    checked REAL NOT NULL,
    PRIMARY KEY (document, source)
) WITHOUT ROWID;
CREATE INDEX source_documents_by_key ON source_documents (source, key) WHERE key IS NOT NULL;
CREATE INDEX source_documents_by_check ON source_documents (source, checked) WHERE key IS NOT NULL;

-- Profiles that were looked up, for services whose posts come without. NULL: none was found.
CREATE TABLE accounts (
    author TEXT PRIMARY KEY,
    record TEXT,
    looked_up REAL NOT NULL
);
CREATE INDEX accounts_by_age ON accounts (looked_up);

CREATE TRIGGER sources_after_pruning AFTER DELETE ON documents BEGIN
    DELETE FROM source_documents WHERE document = old.number;
END;
CREATE TRIGGER sources_after_erasure AFTER UPDATE OF record ON documents
WHEN json_extract(new.record, '$.deleted') BEGIN
    UPDATE source_documents SET key = NULL WHERE document = new.number;
    DELETE FROM accounts WHERE author = new.author;
END;
