"""All that is derived from stored tuples, and can be rebuilt from them."""
