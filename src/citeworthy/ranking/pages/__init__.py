"""Comparing documents with the editor's page, and ranking their sentences."""
