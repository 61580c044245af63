"""The licence of everything that is shipped, gathered into one text file."""
