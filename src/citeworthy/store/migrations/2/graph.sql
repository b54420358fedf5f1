-- A follow or like with no time is known from the start.
CREATE TABLE follows (
    follower TEXT NOT NULL,
    followee TEXT NOT NULL,
    time REAL,
    PRIMARY KEY (follower, followee)
) WITHOUT ROWID;
CREATE TABLE likes (
    document TEXT NOT NULL,
    account TEXT NOT NULL,
    time REAL,
    PRIMARY KEY (document, account)
) WITHOUT ROWID;
