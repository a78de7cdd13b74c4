"""One reader for each format. Each yields tables, and leaves the checking of cells to the package above.

A new format needs a module here that returns a `Table`, a name and a test of its start in `formats.py`, and a branch in
`sources.Reader._table`.
"""
