"""Exports, digests, and learning from what was published."""
