"""Read what one text says: a number, a flag, a period, a unit, a footnote mark."""
