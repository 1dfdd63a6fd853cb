"""The `warehouse` command: a thin layer over the other packages."""
