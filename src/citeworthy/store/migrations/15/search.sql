-- Search also folds Greek accents, and Arabic vowel marks and variants of letters.
DROP VIEW searchable;
CREATE VIEW searchable AS
WITH arabic AS (
    SELECT number, record AS written, CAST(record AS BLOB) AS bytes,
        replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(
        replace(replace(replace(replace(replace(record,
        char(1571), char(1575)), char(1573), char(1575)), char(1570), char(1575)),
        char(1740), char(1610)), char(1705), char(1603)), char(1577), char(1607)),
        char(1600), ''), char(1611), ''), char(1612), ''),
        char(1613), ''), char(1614), ''), char(1615), ''),
        char(1616), ''), char(1617), ''), char(1618), '') AS record
    FROM documents
), greek AS (
    SELECT number, written, bytes,
        replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(
        replace(replace(replace(replace(replace(replace(replace(replace(record,
        'ά', 'α'), 'έ', 'ε'), 'ή', 'η'), 'ί', 'ι'), 'ό', 'ο'), 'ύ', 'υ'), 'ώ', 'ω'),
        'ϊ', 'ι'), 'ϋ', 'υ'), 'ΐ', 'ι'), 'ΰ', 'υ'), 'Ά', 'α'), 'Έ', 'ε'), 'Ή', 'η'),
        'Ί', 'ι'), 'Ό', 'ο'), 'Ύ', 'υ'), 'Ώ', 'ω') AS record
    FROM arabic
), either AS (
    -- Most documents are spared those replacements: in UTF-8, each letter begins with such a byte.
    SELECT number,
        CASE WHEN instr(bytes, x'CE') OR instr(bytes, x'CF') OR instr(bytes, x'D8')
            OR instr(bytes, x'D9') OR instr(bytes, x'DA') OR instr(bytes, x'DB')
        THEN record ELSE written END AS record
    FROM greek
), latin AS (
    SELECT number,
        replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(
        replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(record,
        'ø', 'o'), 'Ø', 'o'), 'ł', 'l'), 'Ł', 'l'), 'đ', 'd'), 'Đ', 'd'), 'ð', 'd'),
        'Ð', 'd'), 'ħ', 'h'), 'Ħ', 'h'), 'æ', 'ae'), 'Æ', 'ae'), 'œ', 'oe'), 'Œ', 'oe'),
        'þ', 'th'), 'Þ', 'th'), 'ё', 'е'), 'Ё', 'е'), 'ß', 'ss'), 'ı', 'i') AS folded
    FROM either
)
SELECT number, json_extract(folded, '$.title') AS title, json_extract(folded, '$.text') AS text,
    coalesce(json_extract(folded, '$.author'), '')
    || ' ' || coalesce(json_extract(folded, '$.account.name'), '')
    || ' ' || coalesce(json_extract(folded, '$.account.handle'), '') AS author
FROM latin;

INSERT INTO search (search) VALUES ('delete-all');
DELETE FROM state WHERE key = 'searchable up to';
