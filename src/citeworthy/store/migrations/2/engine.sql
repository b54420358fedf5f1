-- How a candidate was found, other than by a name: a JSON array, or NULL for none.
ALTER TABLE assessments ADD COLUMN ties TEXT;

-- Stories formed from the stream come to outnumber the editor's own targets by far.
ALTER TABLE targets ADD COLUMN formed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX targets_by_origin ON targets (formed, id);
