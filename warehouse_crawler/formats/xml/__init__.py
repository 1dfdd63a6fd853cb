"""XML that follows no statistical standard."""
