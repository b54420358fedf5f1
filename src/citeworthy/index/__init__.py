"""Data structures over text: the name matcher, IDF, inverted indexes and near-duplicates."""
