"""Clustering articles into stories, and linking posts to them, as they arrive."""
