"""A simulated cut-and-cover site."""
