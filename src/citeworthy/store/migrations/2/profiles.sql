-- The article behind a target, and the names as it gave them: a refresh can then tell what the
-- editor has changed since.
CREATE TABLE profiles (
    target TEXT PRIMARY KEY,
    record TEXT NOT NULL
);
-- A target that is added again under the same id may be something else.
CREATE TRIGGER profiles_of_unwatched AFTER UPDATE OF watched ON targets WHEN NOT new.watched
BEGIN
    DELETE FROM profiles WHERE target = new.id;
END;
