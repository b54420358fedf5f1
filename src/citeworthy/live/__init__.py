"""The live sources, and following them."""
