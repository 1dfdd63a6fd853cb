"""Give each figure the area that it is about, and take that out of its dimensions."""
