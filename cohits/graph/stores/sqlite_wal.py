"""Keeps a replaced store's -wal and -shm files away from the file that has taken its place.

SQLite finds those two by name, and would apply the old store's log to the new file. So whoever has a store open holds
a shared lock on a small file beside it, which says which three files belong together. Windows needs none of this,
since it lets nobody replace a file that is open.
"""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

if sys.platform != "win32":
    import fcntl

_LOGS = ("-wal", "-shm")


def identity(path: str | Path) -> list[int] | None:
    """Return the device and inode, which tell a file from another that later has its name, or None if it is missing."""
    try:
        stat = os.stat(path)
    except OSError:
        return None
    return [stat.st_dev, stat.st_ino]


def log_identities(path: Path) -> list[list[int] | None]:
    return [identity(f"{path}{suffix}") for suffix in _LOGS]


@contextmanager
def attaching(path: Path, held: ExitStack) -> Iterator[None]:
    """Connect to the store inside this block. Until `held` closes, others can tell that its logs are in use.

    Processes take turns here, also because SQLite does not wait for a rival when it gives a new file its log.
    """
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(f"{path}.open.lock"):
            yield
        return
    with _in_turn(path.parent):
        claim = _clear_strays(path)
        yield
        files = json.dumps({suffix: identity(f"{path}{suffix}") for suffix in ("", *_LOGS)}).encode()
        with suppress(OSError):  # the folder may be full, or the claim another user's
            if not claim.exists():
                claim.write_bytes(files)
            file = claim.open("rb")
            held.callback(_detach, path, file.close)
            if file.read() == files:
                fcntl.flock(file, fcntl.LOCK_SH)


def _detach(path: Path, unlock: Callable[[], None]) -> None:
    with suppress(OSError), _in_turn(path.parent):
        _clear_strays(path)  # nobody could tell them from the new file's own once we have let go
        unlock()
        _clear_strays(path)
    unlock()


def _clear_strays(path: Path) -> Path:
    """Delete logs that belong to a replaced file, and return the path of the claim, the small file that names them.

    The claim is left only if it is held, and is about the file that is there now.
    """
    claim = Path(f"{path}.open.lock")
    with suppress(OSError), claim.open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:  # its holder keeps these files open, so no other file can have their identity
            claimed = json.load(file)
            if claimed[""] == identity(path):
                return claim
            for suffix in _LOGS:
                if claimed[suffix] == identity(f"{path}{suffix}"):
                    Path(f"{path}{suffix}").unlink(missing_ok=True)
        claim.unlink()
    return claim


@contextmanager
def _in_turn(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
