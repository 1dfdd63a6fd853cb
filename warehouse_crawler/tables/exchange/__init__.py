"""Readers of the formats that carry their own structure, and of archives: a file for each."""
