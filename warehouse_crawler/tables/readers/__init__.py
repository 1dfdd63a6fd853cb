"""A reader for each format. All give the one grid type."""
