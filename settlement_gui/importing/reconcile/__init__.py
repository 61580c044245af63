"""A file's readings, set against the project: their pits and points, what is new or revised, and the account of it.

`review` turns each report into a `proposal`.
"""
