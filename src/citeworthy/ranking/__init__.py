"""Statistics, features and learners. It does no I/O."""
