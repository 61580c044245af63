"""A file's bytes, turned into sheets of cells as the eye sees them.

`opening` tells the kind of a file by its first bytes. A new kind gets a reader here, and a line in `opening`.
"""
