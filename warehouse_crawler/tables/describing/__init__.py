"""Sort the labels of each figure into what is measured and the dimensions that narrow it."""
