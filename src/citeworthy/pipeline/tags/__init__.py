"""Hashtag recovery, as posts arrive."""
