"""Find the tables of a grid, and the role of each cell."""
