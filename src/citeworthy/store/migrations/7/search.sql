-- Search folds the letters that FTS5 does not, as `store.search` folds a query, and has the name
-- and handle that an author is shown by. Plain SQL, so that any program can still edit the file.
DROP TRIGGER search_before_revision;
DROP VIEW searchable;
CREATE VIEW searchable AS
SELECT number, json_extract(folded, '$.title') AS title, json_extract(folded, '$.text') AS text,
    coalesce(json_extract(folded, '$.author'), '')
    || ' ' || coalesce(json_extract(folded, '$.account.name'), '')
    || ' ' || coalesce(json_extract(folded, '$.account.handle'), '') AS author
FROM (
    SELECT number,
        replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(
        replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(record,
        'ø', 'o'), 'Ø', 'o'), 'ł', 'l'), 'Ł', 'l'), 'đ', 'd'), 'Đ', 'd'), 'ð', 'd'),
        'Ð', 'd'), 'ħ', 'h'), 'Ħ', 'h'), 'æ', 'ae'), 'Æ', 'ae'), 'œ', 'oe'), 'Œ', 'oe'),
        'þ', 'th'), 'Þ', 'th'), 'ё', 'е'), 'Ё', 'е'), 'ß', 'ss'), 'ı', 'i') AS folded
    FROM documents
);

CREATE TRIGGER search_before_revision BEFORE UPDATE OF record ON documents
WHEN EXISTS (SELECT 1 FROM search_docsize WHERE id = old.number) BEGIN
    INSERT INTO search (search, rowid, title, text, author)
    SELECT 'delete', * FROM searchable WHERE number = old.number;
    -- An empty entry tells the next trigger that the document was in the index.
    INSERT INTO search (rowid) VALUES (old.number);
END;
CREATE TRIGGER search_after_revision AFTER UPDATE OF record ON documents
WHEN EXISTS (SELECT 1 FROM search_docsize WHERE id = new.number) BEGIN
    INSERT INTO search (search, rowid) VALUES ('delete', new.number);
    INSERT INTO search (rowid, title, text, author)
    SELECT * FROM searchable WHERE number = new.number;
END;

INSERT INTO search (search) VALUES ('delete-all');
DELETE FROM state WHERE key = 'searchable up to';
