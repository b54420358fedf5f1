"""Candidates for entities, by name and by similarity."""
