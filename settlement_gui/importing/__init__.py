"""From a file to a grid of cells, the tables in it, and their readings and problems.

The file alone (`report`): `loading` gives `sheets`; `tables` finds the `bands` of headings, their `columns`,
the `keys` of the rows and the `groups` of figures; `row_keys` and `observing` read the cells; `surroundings` and
`calendar` read the text around them. Each table becomes an `extract`.

With the project (`review`): `item_choice` and `quantities` make a `part` of each item in a table, `placing`
finds its points and `signs` its sign; `values` works out the `totals` and `statuses` and runs the `checks`;
`revisions` compares the readings with those held. Each file becomes a `proposal`.
"""
