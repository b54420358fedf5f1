-- The addresses that a forum gives one post now have one canonical form.
UPDATE documents SET address = canonical_url(json_extract(record, '$.url'))
WHERE address != canonical_url(json_extract(record, '$.url'));
