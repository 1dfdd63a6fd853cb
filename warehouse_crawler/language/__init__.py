"""Read words, numbers, periods, units and places, in every language that has a data file."""
