-- The editor's issues. Number 0 is the draft, and not `closed`. `record` is its `Contents`.
-- It could choose from the documents up to `last_document` that are dated before `deadline`.
-- `examples` is what the shortlist learns from it, and can be worked out again.
CREATE TABLE editions (
    number INTEGER PRIMARY KEY,
    deadline REAL,
    closed REAL,
    last_document INTEGER,
    record TEXT NOT NULL,
    examples BLOB
);

CREATE TABLE edition_documents (
    edition INTEGER NOT NULL,
    document TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('cited', 'coverage', 'dropped', 'passed')),
    PRIMARY KEY (edition, document)
) WITHOUT ROWID;
CREATE INDEX edition_documents_by_document ON edition_documents (document);

-- The editor's own Jinja templates, in place of the built-in ones.
CREATE TABLE edition_templates (
    name TEXT PRIMARY KEY,
    source TEXT NOT NULL
) WITHOUT ROWID;

-- Documents that the editor cleared out of the inbox unread. Each `step` can be undone.
CREATE TABLE dismissals (
    document INTEGER NOT NULL,
    target TEXT NOT NULL,
    step INTEGER NOT NULL,
    PRIMARY KEY (document, target)
) WITHOUT ROWID;
CREATE INDEX dismissals_by_step ON dismissals (step);

CREATE INDEX documents_by_time ON documents (min(dated, arrival));
