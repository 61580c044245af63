"""From a file to a grid of cells, the tables in it, and their readings and problems."""
