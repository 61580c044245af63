"""From raw observations to readings.

`levelling` reduces and adjusts a level's lines, and `formulas` has the other instruments' arithmetic.
`raw_tables` finds observations in a sheet, and `intake` turns a file's into an edit. The `archive` holds what a
project has kept, `reduction` works its readings out, and `revising` says which of them a change alters.
"""
