"""One reader for each format. Each yields tables, and leaves the checking of cells to the package above."""
