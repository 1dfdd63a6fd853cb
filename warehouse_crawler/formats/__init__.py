"""Turn bytes into grids, or into cubes where the format declares its own structure."""
