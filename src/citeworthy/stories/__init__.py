"""Forming stories, and tying posts to them."""
