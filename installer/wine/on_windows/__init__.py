"""What the check runs under Wine, with the installed Python and the installed program."""
