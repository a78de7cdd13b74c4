"""Where the finished rows of a file end, while another program may still be writing its last one."""

from cohits.errors import InputError
from cohits.ingest.columns import Columns
from cohits.ingest.readers.files import File, unpacker
from cohits.ingest.readers.formats import format_of

_BY_LINE = ("delimited", "JSON", "web log", "MIND behaviors", "MIND news")
_TAIL_BYTES = 2**24
_LINES_IN_A_CELL = 1_000


def finished_bytes(file: File, size: int, columns: Columns) -> int | None:
    """Return how many of the first `size` bytes are whole rows, or None if the format itself shows when it is cut."""
    try:
        with file.path.open("rb") as stream:
            if unpacker(stream.read(8)) or (file_format := format_of(file, columns)) not in _BY_LINE:
                return None
            width = 4 if b"\0\0\0" in file.start else 2 if b"\0" in file.start else 1  # of a line end
            start = stream.seek(max(0, size - _TAIL_BYTES) // width * width)
            tail = stream.read(size - start)
            end = _line_start(tail, len(tail), width=width)
            if end == len(tail) or (file_format == "JSON" and tail.rstrip(b" \0").endswith((b"}", b"]"))):
                return size
            if file_format == "delimited" and b'"' in tail[:end]:  # the last line may be the end of a quoted cell
                stream.seek(0)
                quotes = sum(
                    stream.read(min(_TAIL_BYTES, start - offset)).count(b'"') for offset in range(0, start, _TAIL_BYTES)
                )
                end = _outside_quotes(tail, end, width=width, quotes=quotes + tail.count(b'"', 0, end))
            return start + end
    except OSError as error:
        raise InputError(f"{file.name}: {error.strerror}") from None


def _line_start(text: bytes, before: int, *, width: int) -> int:
    """Return the start of the line that holds the byte at `before`. A line end takes `width` bytes."""
    while (offset := max(text.rfind(b"\n", 0, before), text.rfind(b"\r", 0, before))) >= 0:
        offset -= offset % width
        if text[offset : offset + width].strip(b"\0") in (b"\n", b"\r") and offset + width <= len(text):
            return offset + width
        before = offset
    return 0


def _outside_quotes(text: bytes, end: int, *, width: int, quotes: int) -> int:
    """Return the last line end up to `end` with an even number of quotes before it.

    `quotes` is their number before `end`. If there is no such line end, a quote was only text, and `end` is returned.
    """
    offset = end
    for _ in range(_LINES_IN_A_CELL):
        if quotes % 2 == 0 or not offset:
            break
        earlier = _line_start(text, offset - width, width=width)
        quotes, offset = quotes - text.count(b'"', earlier, offset), earlier
    return end if quotes % 2 else offset
