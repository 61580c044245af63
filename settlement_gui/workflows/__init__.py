"""What a user does. The window and the commands both call these."""
