"""A cell's text, turned into facts: a number, a date, a unit, a status, an item, or the parts of a heading.

The words themselves are data, in resources/vocabulary/. A new heading, unit or item name goes there.
"""
