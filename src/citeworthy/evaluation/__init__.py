"""Replaying a dataset through the engine, and measuring the run."""
