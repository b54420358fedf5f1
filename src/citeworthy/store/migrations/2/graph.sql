-- A follow or like with no time is known from the start.
CREATE TABLE follows (
    follower TEXT NOT NULL COLLATE NOCASE,
    followee TEXT NOT NULL COLLATE NOCASE,
    time REAL,
    PRIMARY KEY (follower, followee)
) WITHOUT ROWID;
CREATE TABLE likes (
    document TEXT NOT NULL,
    account TEXT NOT NULL COLLATE NOCASE,
    time REAL,
    PRIMARY KEY (document, account)
) WITHOUT ROWID;
