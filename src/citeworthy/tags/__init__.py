"""Recovering the hashtags of untagged posts."""
