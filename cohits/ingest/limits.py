"""The most that ingest accepts. Each is far above what real sites bring, and keeps memory bounded."""

import csv

ID_BYTES = 2_000  # in UTF-8, also of a URL's key; a database index takes little more
ARTICLE_CHARACTERS = 2_000_000  # in one field of an article
LINE_CHARACTERS = 16_000_000  # in one line, row or JSON record
COLUMNS = 100_000
NESTING = 100  # levels of JSON, XML or YAML
COUNT = 1_000_000_000  # views in one cell
FEED_BYTES = 32 * 2**20  # a feed is parsed whole
WORKBOOK_BYTES = 2**30  # unpacked
FREE_UNPACKED_BYTES = 64 * 2**20  # beyond this, a compressed file may grow at most UNPACK_RATIO times
UNPACK_RATIO = 200

# The csv module has one limit for the whole process, by default too low for a long article.
csv.field_size_limit(max(csv.field_size_limit(), LINE_CHARACTERS))


def unpacked_bytes(packed_bytes: int) -> int:
    """Return the most that a compressed file of this size may unpack to."""
    return max(FREE_UNPACKED_BYTES, UNPACK_RATIO * packed_bytes)
