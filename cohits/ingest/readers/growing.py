"""Where the finished rows of a file end, while another program may still be writing its last one."""

from cohits.errors import InputError
from cohits.ingest.columns import Columns
from cohits.ingest.readers.files import File, unpacker
from cohits.ingest.readers.formats import format_of

_BY_LINE = ("delimited", "JSON", "web log", "MIND behaviors", "MIND news")
_TAIL_BYTES = 2**24
_LINES_IN_A_CELL = 1_000


def finished_bytes(file: File, size: int, columns: Columns) -> int | None:
    """How many of the first `size` bytes are whole rows. None for a format that shows by itself when it is cut."""
    try:
        with file.path.open("rb") as stream:
            if unpacker(stream.read(8)) or (found := format_of(file, columns)) not in _BY_LINE:
                return None
            width = 4 if b"\0\0\0" in file.start else 2 if b"\0" in file.start else 1  # of a line end
            start = stream.seek(max(0, size - _TAIL_BYTES) // width * width)
            tail = stream.read(size - start)
            end = _line_start(tail, len(tail), width)
            if end == len(tail) or (found == "JSON" and tail.rstrip(b" \0").endswith((b"}", b"]"))):
                return size
            if found == "delimited" and b'"' in tail[:end]:  # the last line may be the end of a quoted cell
                stream.seek(0)
                quotes = sum(
                    stream.read(min(_TAIL_BYTES, start - at)).count(b'"') for at in range(0, start, _TAIL_BYTES)
                )
                end = _outside_quotes(tail, end, width, quotes + tail.count(b'"', 0, end))
            return start + end
    except OSError as error:
        raise InputError(f"{file.name}: {error.strerror}") from None


def _line_start(text: bytes, before: int, width: int) -> int:
    """Where the line starts that holds the byte at `before`."""
    while (at := max(text.rfind(b"\n", 0, before), text.rfind(b"\r", 0, before))) >= 0:
        at -= at % width
        if text[at : at + width].strip(b"\0") in (b"\n", b"\r") and at + width <= len(text):
            return at + width
        before = at
    return 0


def _outside_quotes(text: bytes, end: int, width: int, quotes: int) -> int:
    """The nearest line end with an even number of quotes before it. If there is none, a quote was only text."""
    at = end
    for _ in range(_LINES_IN_A_CELL):
        if quotes % 2 == 0 or not at:
            break
        earlier = _line_start(text, at - width, width)
        quotes, at = quotes - text.count(b'"', earlier, at), earlier
    return end if quotes % 2 else at
