"""The tables of pages: what their cells show, and the titles and notes around them."""
