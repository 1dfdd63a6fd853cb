"""What several formats share. Nothing here reads a format by itself."""
