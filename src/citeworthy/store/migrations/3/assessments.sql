-- New assessments enter the inbox a batch at a time.
DROP TRIGGER inbox_on_assessment;
DROP TRIGGER inbox_on_score;
DROP INDEX assessments_by_score;

-- Models that bear no version are an earlier release's, and are rebuilt.
INSERT OR IGNORE INTO state SELECT 'models version', x'00' FROM documents LIMIT 1;
