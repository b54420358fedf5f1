-- Every judgment and every withdrawal of one, in order. Rows are only ever added.
-- A withdrawal has no grade, and names the judgment that it `withdraws`. A judgment is learned once
-- the stream passes `due`. One made in the workspace, and not imported, also has the stream's
-- `clock` and the number of the last document at that moment.
CREATE TABLE judgment_events (
    id INTEGER PRIMARY KEY,
    target TEXT NOT NULL,
    document TEXT NOT NULL,
    grade TEXT,
    editor TEXT NOT NULL DEFAULT '',
    made REAL NOT NULL,
    batch TEXT,
    withdraws INTEGER,
    due REAL,
    clock REAL,
    after_document INTEGER,
    CHECK ((grade IS NULL) = (withdraws IS NOT NULL))
);
CREATE INDEX judgment_events_by_batch ON judgment_events (batch) WHERE batch IS NOT NULL;
CREATE INDEX withdrawals_by_pair ON judgment_events (document, target) WHERE grade IS NULL;
INSERT INTO judgment_events (id, target, document, grade, made, due, clock)
SELECT number, target, document, grade, made, max(due, coalesce(clock, due)), clock FROM judgments;

-- `judgments` is now derived: the events that are not withdrawn, and how far each is learned.
ALTER TABLE judgments ADD COLUMN editor TEXT NOT NULL DEFAULT '';
ALTER TABLE judgments ADD COLUMN after_document INTEGER;

-- The one definition of which judgment of a pair is the later, and so of the latest.
DROP VIEW standing;
CREATE VIEW overrulings AS
SELECT j.number AS earlier, later.number AS later, later.stage AS later_stage
FROM judgments j CROSS JOIN judgments later INDEXED BY judgments_by_pair
WHERE later.document = j.document AND later.target = j.target
AND (later.made, later.number) > (j.made, j.number);
CREATE VIEW standing AS
SELECT * FROM judgments j WHERE NOT EXISTS (SELECT 1 FROM overrulings WHERE earlier = j.number);

ALTER TABLE outcomes DROP COLUMN made;
DROP TRIGGER passed_over_on_unlearning;
