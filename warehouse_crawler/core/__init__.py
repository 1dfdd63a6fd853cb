"""What every package shares: documents, relations, extractors, errors, keys and the clock."""
