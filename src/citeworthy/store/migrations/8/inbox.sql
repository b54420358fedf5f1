DROP TRIGGER inbox_grows;
DROP TRIGGER inbox_shrinks;
DROP TRIGGER inbox_count_ends;
DROP TRIGGER inbox_on_dropped_assessment;
DROP TRIGGER inbox_on_silence;
DROP TRIGGER inbox_on_unlearning;
DROP TRIGGER inbox_on_revision;
DROP TRIGGER inbox_on_target;
DROP TRIGGER inbox_on_watching;
DROP TRIGGER inbox_on_dropped_target;
DROP TRIGGER inbox_on_judgment;
DROP TRIGGER inbox_on_undo;
DROP VIEW unjudged;
DROP TABLE inbox_counts;
ALTER TABLE inbox RENAME TO former_inbox;

-- Each combination of source and language, so that the inbox and its indexes hold a number.
CREATE TABLE origins (
    number INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    lang TEXT NOT NULL,
    UNIQUE (source, lang)
);

-- The assessments that wait for a judgment; store/inbox_membership.py decides which.
-- `score` is in ten-thousandths and only chooses which entries are graded again for reading.
-- It and `hidden` are as at arrival until the entry is `rescored`. `silent` is set once silence has
-- settled it. A copy has its `original`, and `repeats` if an earlier one of its group is here.
CREATE TABLE inbox (
    assessment INTEGER PRIMARY KEY,
    document INTEGER NOT NULL,
    target TEXT NOT NULL,
    formed INTEGER NOT NULL,
    score INTEGER NOT NULL,
    hidden INTEGER NOT NULL,
    silent INTEGER NOT NULL,
    dated REAL NOT NULL,
    origin INTEGER NOT NULL,
    original INTEGER,
    repeats INTEGER NOT NULL,
    rescored INTEGER NOT NULL DEFAULT 0
);

INSERT INTO origins (source, lang) SELECT DISTINCT source, lang FROM former_inbox;
INSERT INTO inbox
SELECT a.number, document, target, formed, round(i.score * 10000), i.grade IS 'garbage', weight < 1,
    dated, o.number, nullif(original, document), original != document, 1
FROM former_inbox i JOIN assessments a USING (document, target) JOIN origins o USING (source, lang);
DROP TABLE former_inbox;
CREATE INDEX inbox_by_date ON inbox (dated) WHERE NOT formed;
CREATE INDEX inbox_by_score ON inbox (score) WHERE NOT formed;
CREATE INDEX inbox_by_origin ON inbox (origin, score) WHERE NOT formed;
CREATE INDEX inbox_by_target ON inbox (target, score);
CREATE INDEX inbox_rescored ON inbox (rescored) WHERE rescored;

-- The number of entries of each kind, for each `target` and each `origin`.
CREATE TABLE inbox_counts (
    facet TEXT NOT NULL,
    name NOT NULL,
    formed INTEGER NOT NULL,
    hidden INTEGER NOT NULL,
    repeats INTEGER NOT NULL,
    entries INTEGER NOT NULL,
    PRIMARY KEY (facet, formed, name, hidden, repeats)
) WITHOUT ROWID;
INSERT INTO inbox_counts
SELECT 'target', target, formed, hidden, repeats, count(*) FROM inbox GROUP BY 2, 3, 4, 5
UNION ALL
SELECT 'origin', origin, formed, hidden, repeats, count(*) FROM inbox GROUP BY 2, 3, 4, 5;

-- These two only carry a deletion through to what refers to it.
CREATE TRIGGER inbox_on_dropped_assessment AFTER DELETE ON assessments BEGIN
    DELETE FROM inbox WHERE assessment = old.number;
END;
CREATE TRIGGER inbox_counts_on_dropped_entry AFTER DELETE ON inbox BEGIN
    UPDATE inbox_counts SET entries = entries - 1 WHERE facet = 'target' AND name = old.target
    AND formed = old.formed AND hidden = old.hidden AND repeats = old.repeats;
    UPDATE inbox_counts SET entries = entries - 1 WHERE facet = 'origin' AND name = +old.origin
    AND formed = old.formed AND hidden = old.hidden AND repeats = old.repeats;
    DELETE FROM inbox_counts WHERE facet = 'target' AND name = old.target AND formed = old.formed
    AND entries = 0;
END;

-- A site was muted as it was typed, with its port or a prefix such as `m.`.
UPDATE OR REPLACE mutes SET name = coalesce(nullif(site_of('https://' || name), ''), name)
WHERE kind = 'site';
