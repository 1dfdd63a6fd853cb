"""Check claims against the figures that a search finds."""
