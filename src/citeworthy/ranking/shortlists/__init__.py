"""Ranking the threads, stories and sets of copies of a period, at reading time."""
