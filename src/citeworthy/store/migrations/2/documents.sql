-- `address` is the canonical form of a document's url. Each is NULL where the document has none.
ALTER TABLE documents ADD COLUMN address TEXT;
ALTER TABLE documents ADD COLUMN author TEXT;
ALTER TABLE documents ADD COLUMN repost_of TEXT;
UPDATE documents SET
    address = nullif(canonical_url(coalesce(json_extract(record, '$.url'), '')), ''),
    author = json_extract(record, '$.author');
CREATE INDEX documents_by_address ON documents (address) WHERE address IS NOT NULL;
CREATE INDEX documents_by_author ON documents (author) WHERE author IS NOT NULL;
CREATE INDEX documents_by_original ON documents (repost_of) WHERE repost_of IS NOT NULL;

-- Digests of the wordings that edits replaced, so that meeting one again undoes nothing.
CREATE TABLE former_wordings (
    document INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    PRIMARY KEY (document, digest)
) WITHOUT ROWID;
CREATE TRIGGER former_wordings_go_with_document AFTER DELETE ON documents BEGIN
    DELETE FROM former_wordings WHERE document = old.number;
END;
