"""A table and the user's choices, turned into an `Interpretation`: its item, each column's role, its unit and sign.

`roles` scores whole readings of a table on its words, its own `arithmetic` and what the project holds, and asks
when two are close. A new kind of evidence goes there.
"""
