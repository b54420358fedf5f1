"""The stages joined to the store: intake, engine, labels, scan, rebuild and following."""
