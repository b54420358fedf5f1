"""The query language of a target. docs/queries.md describes it."""
