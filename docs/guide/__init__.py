"""The user guide, which ships with the program so that Help works offline."""
