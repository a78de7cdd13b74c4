"""Writing a file so that a reader sees the old one or the new one, never a part."""

import os
import secrets
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from glob import escape
from pathlib import Path
from typing import BinaryIO

from cohits.errors import InputError

if sys.platform != "win32":
    import fcntl

_ABANDONED_SECONDS = 3600
_PATIENCE_SECONDS = 5 if sys.platform == "win32" else 0


def drafts(path: Path) -> list[Path]:
    """Return the unfinished versions of a file, which are being written or were left by a killed process."""
    return list(path.parent.glob(f".{escape(path.name)}.*.part"))


def delete_abandoned_drafts(path: Path) -> None:
    for draft in drafts(path):
        with suppress(OSError):  # its writer is still at work
            with draft.open("rb") as file:
                _lock(file)
            draft.unlink()


def patiently(action: Callable[..., object], *arguments: object, **options: object) -> None:
    """Call `action`, and on Windows retry it for a while.

    Windows refuses to replace or delete a file for as long as anyone has it open.
    """
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            action(*arguments, **options)
            return
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.1)


@contextmanager
def replacing(path: Path, mode: int | None = None) -> Iterator[BinaryIO]:
    """Yield a new file that takes the place of `path` if the block succeeds.

    Without a `mode`, it keeps the permissions of the old one.
    """
    path = Path(os.path.realpath(path))  # write through a link, not over it
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    for old in drafts(path):
        with suppress(OSError):
            if time.time() - old.stat().st_mtime > _ABANDONED_SECONDS:
                old.unlink()
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        file = open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode or 0o666))  # noqa: SIM115
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    try:
        with file:
            with suppress(OSError):  # neither is possible on every file system, and there may be no old file
                _lock(file)
                if mode is None:
                    shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        patiently(draft.replace, path)
    finally:
        draft.unlink(missing_ok=True)


def _lock(file: BinaryIO) -> None:
    if sys.platform != "win32":  # there, being open is lock enough
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
