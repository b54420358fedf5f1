-- Settings are JSON text, for anyone to read. The rest of `state` is the models' own.
UPDATE state SET value = msgpack_to_json(value)
WHERE key IN ('settings', 'services', 'keep days', 'prune imports');
DELETE FROM state WHERE key IN ('inbox ranker', 'inbox rescored after');

-- The number of transactions that changed something which a running engine may hold in memory.
CREATE TABLE engine_changes (count INTEGER NOT NULL);
INSERT INTO engine_changes VALUES (0);
