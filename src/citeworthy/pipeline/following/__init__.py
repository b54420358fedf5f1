"""Running the connectors and storing what they bring."""
