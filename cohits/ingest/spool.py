"""Frames that wait in order, in memory while they are few and on disk after that."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from cohits.scratch import Scratch

MEMORY_BYTES = 96 * 2**20


class Spool:
    """A list of frames that moves to scratch files once it passes MEMORY_BYTES. It can be read many times."""

    def __init__(self, scratch: Scratch, *, on_disk: bool = False) -> None:
        self._scratch = scratch
        self._on_disk = on_disk
        self._frames: list[pl.DataFrame | Path] = []
        self.bytes = 0
        self.longest = 0  # the rows of the longest frame

    def add(self, frame: pl.DataFrame) -> None:
        # polars does not count the 16 bytes with which it points at each string.
        self.bytes += int(frame.estimated_size()) + 16 * frame.height * frame.dtypes.count(pl.String())
        self.longest = max(self.longest, frame.height)
        if self._on_disk or self.bytes > MEMORY_BYTES:
            path = self._scratch.new_path()
            frame.write_ipc(path, compression="lz4")
            self._frames.append(path)
        else:
            self._frames.append(frame)

    def __iter__(self) -> Iterator[pl.DataFrame]:
        for frame in self._frames:
            yield pl.read_ipc(frame.read_bytes()) if isinstance(frame, Path) else frame
