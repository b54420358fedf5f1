-- The latest posts that their authors tagged, numbered from 0 without gaps. `terms` are hashes.
-- Each change takes the next revision, so that an index in memory can catch up.
CREATE TABLE tagged_posts (
    number INTEGER PRIMARY KEY,
    revision INTEGER NOT NULL,
    document TEXT,
    time REAL NOT NULL,
    author TEXT NOT NULL,
    tags TEXT NOT NULL,
    terms BLOB NOT NULL
);
CREATE INDEX tagged_posts_by_revision ON tagged_posts (revision);
CREATE INDEX tagged_posts_by_document ON tagged_posts (document);

-- A post that loses its document keeps only its place.
CREATE TRIGGER tagged_post_emptied AFTER UPDATE OF document ON tagged_posts BEGIN
    UPDATE tagged_posts
    SET revision = (SELECT max(revision) + 1 FROM tagged_posts), author = '', tags = '', terms = x''
    WHERE number = new.number;
END;
CREATE TRIGGER tagged_document_deleted AFTER DELETE ON documents BEGIN
    UPDATE tagged_posts SET document = NULL WHERE document = old.id;
END;

-- For some tagged posts, each candidate's features at arrival and whether it was a tag of theirs.
CREATE TABLE tag_examples (
    number INTEGER PRIMARY KEY,
    features BLOB NOT NULL,
    hits BLOB NOT NULL
);

-- Documents from before tags were learned. The first use of tags reads them.
CREATE TABLE tag_backlog (document INTEGER PRIMARY KEY);
INSERT INTO tag_backlog
SELECT number FROM documents
WHERE instr(record, '#') OR instr(record, '＃') OR instr(record, '"tags":');
