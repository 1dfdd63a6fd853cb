"""Find the unit and the scale of each figure: in its labels, its cell or the text around."""
