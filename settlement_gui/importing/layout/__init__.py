"""A sheet, turned into tables and their observations. This is geometry: what a column of figures means is left open.

One idea covers every shape. A figure has a point, a time, perhaps a depth, and a heading. Each of these comes from
its row's key cells, from what stands above its column, or from the text around the table.

`tables` finds the `bands` of headings, their `blocks` of `columns`, the `keys` and `rows` below them, and the
`groups` of figures. `observing` reads the cells, and `strays` asks about figures that no table took in. A new layout
goes here.
"""
