-- 1 if only guessed names, likeness, tags, the author or the thread speak for the pair.
ALTER TABLE assessments ADD COLUMN weak INTEGER NOT NULL DEFAULT 0;
