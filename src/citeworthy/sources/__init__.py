"""Reading records from files: one module for each format, and `files` to choose among them."""
