-- The editor's corrections of a document's reference. An empty value empties the field.
CREATE TABLE corrections (
    document TEXT NOT NULL,
    field TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (document, field)
) WITHOUT ROWID;

-- The editor's name for the publication at a host.
CREATE TABLE site_names (
    site TEXT PRIMARY KEY,
    name TEXT NOT NULL
) WITHOUT ROWID;

-- The Wayback Machine's copy of a cited page, or '' if it had none when it was `checked`.
CREATE TABLE archived_copies (
    url TEXT PRIMARY KEY,
    copy TEXT NOT NULL,
    checked REAL NOT NULL
) WITHOUT ROWID;

-- The rules for tracking parameters and wrapped links have changed.
UPDATE documents SET address = canonical_url(json_extract(record, '$.url'))
WHERE address != canonical_url(json_extract(record, '$.url'));
