"""Candidates for a topic: by its own words in any order, and by related terms that it learns."""
