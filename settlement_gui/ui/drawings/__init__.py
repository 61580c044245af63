"""The plan, the section and the review plot in the window."""
