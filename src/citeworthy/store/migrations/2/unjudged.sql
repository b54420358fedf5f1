CREATE TABLE mutes (
    kind TEXT NOT NULL CHECK (kind IN ('site', 'source', 'author')),
    name TEXT NOT NULL,
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;

-- What belongs in the inbox. A judgment of a document stands for its copies too.
-- What silence has settled stays, but its low `weight` puts it behind what is new.
CREATE VIEW unjudged AS
SELECT document, target, formed, score * weight AS score, grade, weight,
    arrival, dated, source, lang, original
FROM (
    SELECT a.document, a.target, t.formed, a.score, a.grade, d.arrival, d.dated, d.record,
        CASE WHEN EXISTS (
            SELECT 1 FROM outcomes o
            WHERE o.document = a.document AND o.target = a.target AND o.grade IS NULL
        ) THEN 0.2 ELSE 1.0 END AS weight,
        coalesce(json_extract(d.record, '$.source'), '') AS source,
        lower(coalesce(json_extract(d.record, '$.lang'), '')) AS lang,
        -- Whatever ends the host becomes a slash.
        replace(replace(replace(
            substr(json_extract(d.record, '$.url'), instr(json_extract(d.record, '$.url'), '://') + 3),
            ':', '/'), '?', '/'), '#', '/') || '/' AS address,
        coalesce((SELECT original FROM copies c WHERE c.document = a.document), a.document)
            AS original
    FROM assessments a CROSS JOIN targets t ON t.id = a.target
    CROSS JOIN documents d ON d.number = a.document
    WHERE t.watched AND a.score IS NOT NULL
) AS pair
WHERE json_extract(record, '$.deleted') IS NOT 1
AND NOT EXISTS (
    SELECT 1 FROM documents d CROSS JOIN judgments j INDEXED BY judgments_by_pair
    WHERE d.number = pair.original AND j.document = d.id AND j.target = pair.target
) AND NOT EXISTS (
    SELECT 1 FROM copies c CROSS JOIN documents d CROSS JOIN judgments j INDEXED BY judgments_by_pair
    WHERE c.original = pair.original AND d.number = c.document
    AND j.document = d.id AND j.target = pair.target
) AND NOT EXISTS (
    SELECT 1 FROM mutes WHERE CASE kind
        WHEN 'source' THEN name = source
        WHEN 'author' THEN name = json_extract(record, '$.author')
        ELSE instr('.' || lower(substr(address, 1, instr(address, '/'))), '.' || name || '/')
    END
);

-- That view, kept as a table so that the best of it can be read without looking at the rest.
-- The score and grade are those at arrival, until the inbox has graded the pair again.
CREATE TABLE inbox (
    document INTEGER NOT NULL,
    target TEXT NOT NULL,
    formed INTEGER NOT NULL,
    score REAL NOT NULL,
    grade TEXT,
    weight REAL NOT NULL,
    arrival REAL NOT NULL,
    dated REAL NOT NULL,
    source TEXT NOT NULL,
    lang TEXT NOT NULL,
    original INTEGER NOT NULL,
    PRIMARY KEY (document, target)
) WITHOUT ROWID;
CREATE INDEX inbox_by_time ON inbox (document) WHERE NOT formed;
CREATE INDEX inbox_by_score ON inbox (score) WHERE NOT formed;
CREATE INDEX inbox_by_source ON inbox (source, score) WHERE NOT formed;
CREATE INDEX inbox_by_target ON inbox (target, score);
CREATE INDEX inbox_by_target_and_time ON inbox (target, document);
CREATE INDEX inbox_by_target_and_source ON inbox (target, source, score);

-- How many pairs the inbox holds for each target, source and language. Formed stories and what
-- is graded garbage do not count, and a target's count leaves out copies.
CREATE TABLE inbox_counts (
    facet TEXT NOT NULL,
    name TEXT NOT NULL,
    pairs INTEGER NOT NULL,
    PRIMARY KEY (facet, name)
) WITHOUT ROWID;
CREATE TRIGGER inbox_grows AFTER INSERT ON inbox
WHEN NOT new.formed AND new.grade IS NOT 'garbage' BEGIN
    INSERT INTO inbox_counts
    VALUES ('source', new.source, 1), ('lang', new.lang, 1)
    ON CONFLICT DO UPDATE SET pairs = pairs + 1;
    INSERT INTO inbox_counts SELECT 'target', new.target, 1 WHERE new.document = new.original
    ON CONFLICT DO UPDATE SET pairs = pairs + 1;
END;
CREATE TRIGGER inbox_shrinks AFTER DELETE ON inbox
WHEN NOT old.formed AND old.grade IS NOT 'garbage' BEGIN
    UPDATE inbox_counts SET pairs = pairs - 1 WHERE facet = 'target' AND name = old.target
    AND old.document = old.original;
    UPDATE inbox_counts SET pairs = pairs - 1 WHERE facet = 'source' AND name = old.source;
    UPDATE inbox_counts SET pairs = pairs - 1 WHERE facet = 'lang' AND name = old.lang;
END;
CREATE TRIGGER inbox_count_ends AFTER UPDATE ON inbox_counts WHEN new.pairs = 0 BEGIN
    DELETE FROM inbox_counts WHERE facet = new.facet AND name = new.name;
END;

CREATE TRIGGER inbox_on_assessment AFTER INSERT ON assessments WHEN new.score IS NOT NULL BEGIN
    INSERT INTO inbox SELECT * FROM unjudged WHERE document = new.document AND target = new.target;
END;
CREATE TRIGGER inbox_on_score AFTER UPDATE OF score ON assessments BEGIN
    DELETE FROM inbox WHERE document = new.document AND target = new.target;
    INSERT INTO inbox SELECT * FROM unjudged WHERE document = new.document AND target = new.target;
END;
CREATE TRIGGER inbox_on_dropped_assessment AFTER DELETE ON assessments BEGIN
    DELETE FROM inbox WHERE document = old.document AND target = old.target;
END;

CREATE TRIGGER inbox_on_silence AFTER INSERT ON outcomes WHEN new.grade IS NULL BEGIN
    UPDATE inbox SET score = score / weight * 0.2, weight = 0.2
    WHERE document = new.document AND target = new.target;
END;
CREATE TRIGGER inbox_on_unlearning AFTER DELETE ON outcomes WHEN old.grade IS NULL BEGIN
    UPDATE inbox SET score = score / weight, weight = 1
    WHERE document = old.document AND target = old.target;
END;

CREATE TRIGGER inbox_on_revision AFTER UPDATE OF record ON documents BEGIN
    DELETE FROM inbox WHERE document = new.number;
    INSERT INTO inbox SELECT * FROM unjudged WHERE document = new.number;
END;

-- A formed story is saved again with each article, which must not cost as much as its posts.
CREATE TRIGGER inbox_on_target AFTER INSERT ON targets
WHEN NOT EXISTS (SELECT 1 FROM inbox WHERE target = new.id AND formed = new.formed) BEGIN
    DELETE FROM inbox WHERE target = new.id;
    INSERT INTO inbox SELECT * FROM unjudged WHERE target = new.id;
END;
CREATE TRIGGER inbox_on_watching AFTER UPDATE OF watched, formed ON targets
WHEN new.watched != old.watched OR new.formed != old.formed BEGIN
    DELETE FROM inbox WHERE target = new.id;
    INSERT INTO inbox SELECT * FROM unjudged WHERE target = new.id;
END;
CREATE TRIGGER inbox_on_dropped_target AFTER DELETE ON targets BEGIN
    DELETE FROM inbox WHERE target = old.id;
END;

-- For a document's id, the numbers of all that are the same text, its own among them.
CREATE VIEW same_text AS
SELECT d.id, coalesce(own.original, d.number) AS number
FROM documents d LEFT JOIN copies own ON own.document = d.number
UNION ALL
SELECT d.id, other.document
FROM documents d LEFT JOIN copies own ON own.document = d.number
CROSS JOIN copies other ON other.original = coalesce(own.original, d.number);

CREATE TRIGGER inbox_on_judgment AFTER INSERT ON judgments BEGIN
    DELETE FROM inbox WHERE target = new.target
    AND document IN (SELECT number FROM same_text WHERE id = new.document);
END;
CREATE TRIGGER inbox_on_undo AFTER DELETE ON judgments BEGIN
    INSERT INTO inbox SELECT * FROM unjudged WHERE target = old.target
    AND document IN (SELECT number FROM same_text WHERE id = old.document);
END;

DELETE FROM state WHERE key = 'inbox ranker';
INSERT INTO inbox SELECT * FROM unjudged;
