"""A module for each subject. A command imports what it alone needs, so that a scheduled import starts quickly."""
