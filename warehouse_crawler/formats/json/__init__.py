"""JSON: JSON-stat, descriptors of data packages, and plain records."""
