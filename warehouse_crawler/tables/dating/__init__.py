"""Find the period of each figure: in its labels, or else in the text around its table."""
