"""Temporary folders. They can hold readers' ids, so those that a killed process left behind are cleared away."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import count
from pathlib import Path

_PREFIX = "cohits-scratch-"


class Scratch(ExitStack):
    """A private temporary folder, made on first use and removed on exit."""

    @cached_property
    def _paths(self) -> Iterator[Path]:
        from filelock import FileLock

        clear_abandoned()
        folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix=_PREFIX)))
        self.enter_context(FileLock(folder / "in-use", thread_local=False))
        return (folder / str(number) for number in count())

    def new_path(self) -> Path:
        return next(self._paths)


def clear_abandoned() -> None:
    """Delete the scratch folders whose process has died."""
    from filelock import FileLock

    # A folder gets its first file only once it is locked, and the lock dies with its process.
    for first in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/0"):
        with suppress(OSError):  # in use, or another user's
            if not first.parent.is_symlink():
                FileLock(first.with_name("in-use")).acquire(timeout=0).lock.release()
                shutil.rmtree(first.parent)
