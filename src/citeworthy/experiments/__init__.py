"""Replay, measures, and the papers' methods."""
