-- When the editor stopped watching a target. A story that was merged names its `successor`.
-- A formed story that only expired has no row, nor has a target that was removed before this step.
CREATE TABLE removals (
    target TEXT PRIMARY KEY,
    time REAL NOT NULL,
    successor TEXT
);

-- The names that the editor had added and then banned, so that lifting the ban brings them back.
CREATE TABLE banned_names (
    target TEXT NOT NULL,
    name TEXT NOT NULL,
    sure INTEGER NOT NULL,
    PRIMARY KEY (target, name)
);

-- The articles of the stories that the editor has merged, split or removed. Each joins that story,
-- whatever it is like.
CREATE TABLE story_placements (
    document TEXT PRIMARY KEY,
    story TEXT NOT NULL
);
CREATE INDEX story_placements_by_story ON story_placements (story);
CREATE TRIGGER placements_lose_document AFTER DELETE ON documents BEGIN
    DELETE FROM story_placements WHERE document = old.id;
END;
