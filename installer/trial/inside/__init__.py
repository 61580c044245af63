"""What runs on the computer under trial, with the installed Python and the installed program."""
