"""Plain functions on text, shared by the stages."""
