"""Weggersen and Weggersen's models for picking the posts to cite."""
