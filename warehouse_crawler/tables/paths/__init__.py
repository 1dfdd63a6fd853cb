"""Read the labels that lead to each figure, along the rows and the columns of a table."""
