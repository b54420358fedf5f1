-- The fingerprints of copies are part of the history now, and the rebuild puts them there.
DROP TABLE fingerprints;
