CREATE INDEX judgments_by_time ON judgments (made);
CREATE INDEX judgments_by_target ON judgments (target, made);

-- Each pair's latest judgment.
CREATE VIEW standing AS
SELECT * FROM judgments j WHERE NOT EXISTS (
    SELECT 1 FROM judgments later INDEXED BY judgments_by_pair
    WHERE later.document = j.document AND later.target = j.target
    AND (later.made, later.number) > (j.made, j.number)
);
