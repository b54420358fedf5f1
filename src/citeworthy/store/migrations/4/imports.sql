-- The documents that only a live source has brought. Retention applies to these.
CREATE TABLE fetched (document INTEGER PRIMARY KEY);
INSERT INTO fetched SELECT DISTINCT document FROM source_documents;

-- Each row of a file of targets as it was last imported, by its own `id`, and what it became.
CREATE TABLE target_imports (
    id TEXT NOT NULL,
    file TEXT NOT NULL,
    target TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (id, file)
) WITHOUT ROWID;
