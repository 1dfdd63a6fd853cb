"""Turn a table into a relation whose tuples carry figures."""
