-- Mentions are no longer JSON: see store/mentions.py. The rebuild that follows finds them again.
UPDATE assessments SET mentions = x'';
REPLACE INTO state SELECT 'models version', x'00' FROM assessments LIMIT 1;
