-- Digests of the documents and authors that were taken back, in case their posts come later.
CREATE TABLE deletions (
    digest INTEGER PRIMARY KEY,
    time REAL NOT NULL,
    expires REAL NOT NULL
);
CREATE INDEX deletions_by_expiry ON deletions (expires);
