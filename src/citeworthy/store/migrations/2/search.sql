-- The words of the documents that were ever candidates. It holds no text, and is filled when the
-- desk is idle or someone searches, since indexing on arrival would slow every import.
CREATE VIRTUAL TABLE search USING fts5 (
    title, text, author, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE VIEW searchable AS
SELECT number, json_extract(record, '$.title') AS title, json_extract(record, '$.text') AS text,
    json_extract(record, '$.author') AS author
FROM documents;

CREATE TRIGGER search_before_revision BEFORE UPDATE OF record ON documents
WHEN EXISTS (SELECT 1 FROM search_docsize WHERE id = old.number) BEGIN
    INSERT INTO search (search, rowid, title, text, author)
    SELECT 'delete', * FROM searchable WHERE number = old.number;
    INSERT INTO search (rowid, title, text, author) VALUES (
        new.number, json_extract(new.record, '$.title'), json_extract(new.record, '$.text'),
        json_extract(new.record, '$.author')
    );
END;
CREATE TRIGGER search_before_deletion BEFORE DELETE ON documents
WHEN EXISTS (SELECT 1 FROM search_docsize WHERE id = old.number) BEGIN
    INSERT INTO search (search, rowid, title, text, author)
    SELECT 'delete', * FROM searchable WHERE number = old.number;
END;
