"""Read the numbers and flags in a table's cells, by the convention of their column."""
