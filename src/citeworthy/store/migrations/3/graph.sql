-- Bluesky takes a follow or a like back by the `key` of its record alone. NULL where none is known.
ALTER TABLE follows ADD COLUMN key TEXT;
ALTER TABLE likes ADD COLUMN key TEXT;
CREATE INDEX follows_by_key ON follows (key) WHERE key IS NOT NULL;
CREATE INDEX likes_by_key ON likes (key) WHERE key IS NOT NULL;
