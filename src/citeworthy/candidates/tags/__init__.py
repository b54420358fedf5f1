"""Candidate hashtags for a post, and the hashtags that belong to a target."""
