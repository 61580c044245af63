"""What the checks of both systems ask of the installed program. Nothing here is shipped."""
