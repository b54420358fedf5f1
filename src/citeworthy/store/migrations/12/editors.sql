-- The people who may sign in. `password_hash` is argon2's; without one, an editor comes through
-- single sign-on or was restored from a dump. `feed_key` opens the Atom feeds and nothing else.
CREATE TABLE editors (
    name TEXT PRIMARY KEY,
    added REAL NOT NULL,
    password_hash TEXT,
    feed_key TEXT NOT NULL DEFAULT (lower(hex(randomblob(16))))
) WITHOUT ROWID;

-- `digest` is the SHA-256 of a secret that only its holder has. A session's `editor` is empty
-- for someone who gave the desk's shared password.
CREATE TABLE sessions (
    digest BLOB PRIMARY KEY,
    editor TEXT NOT NULL,
    expires REAL NOT NULL
) WITHOUT ROWID;

-- An id is never given twice, so revoking one again cannot end a newer token.
CREATE TABLE api_tokens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL UNIQUE,
    editor TEXT NOT NULL,
    label TEXT NOT NULL,
    created REAL NOT NULL
);
