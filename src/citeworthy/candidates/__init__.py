"""Candidate generation: the pairs of target and document that are worth scoring."""
