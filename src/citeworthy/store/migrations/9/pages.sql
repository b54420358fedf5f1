-- Where a target's page is read from, and how that last went. `record` is a `PageState`.
CREATE TABLE pages (
    target TEXT PRIMARY KEY,
    record TEXT NOT NULL
);

-- Each version holds from its `time` until the next. One with no markup says that the page was
-- taken away. `parsed` is a cache of the `Page`, kept for the latest version only.
CREATE TABLE page_versions (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    target TEXT NOT NULL,
    time REAL NOT NULL,
    markup TEXT,
    address TEXT NOT NULL,
    parsed BLOB,
    text TEXT NOT NULL
);
CREATE INDEX page_versions_by_target ON page_versions (target, time, markup);

-- `list` is the code of a Wikipedia edition, or '' for the editor's own. `record` is a `Verdict`.
CREATE TABLE site_verdicts (
    host TEXT NOT NULL,
    list TEXT NOT NULL,
    path TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (host, list, path)
) WITHOUT ROWID;
CREATE TABLE source_lists (
    language TEXT PRIMARY KEY,
    checked REAL NOT NULL,
    error TEXT NOT NULL
) WITHOUT ROWID;

-- The documents that the editor chose to stand for their copies. A later choice wins.
CREATE TABLE chosen_copies (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    document TEXT NOT NULL UNIQUE
);
