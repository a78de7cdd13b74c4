"""The snapshot's file: arrays and JSON in an .npz, never a pickle. It can always be deleted.

Each field is read when it is first used, so one reader's list does not pay for loading every edge.
"""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import orjson
from scipy import sparse

from cohits import __version__
from cohits.errors import StoreError
from cohits.files import drafts, replacing
from cohits.graph.activity import Activity
from cohits.graph.arrays import csr
from cohits.graph.catalogue import Catalogue
from cohits.graph.model import Graph
from cohits.graph.snapshot.state import Snapshot
from cohits.graph.text_index import TextIndex

_DAMAGED = (OSError, BadZipFile, KeyError, ValueError, EOFError)
_PARTS = {"catalogue": Catalogue, "activity": Activity, "text": TextIndex}
_FIELDS = {kind: list(inspect.signature(kind).parameters) for kind in (Graph, *_PARTS.values())}
_FIELDS[Graph].append("activity")
_FIELDS[Catalogue] += ["text", "stray"]
_LAYOUT = [__version__, *_FIELDS.values()]


def save(path: Path, snapshot: Snapshot) -> None:
    state = {name: value for name, value in vars(snapshot).items() if name != "graph"}
    arrays = dict(_arrays("state", [_LAYOUT, state])) | dict(_arrays("graph", snapshot.graph))
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path, mode=0o600) as file:
        np.savez(file, allow_pickle=False, **arrays)


def load(path: Path, max_views: int) -> Snapshot | None:
    try:
        archive = np.load(path)
        layout, state = _value(archive, path, "state")
    except _DAMAGED:
        return None
    if layout != _LAYOUT or state["max_views"] != max_views:
        return None
    return Snapshot(_lazy(Graph, archive, path, "graph"), **state)


def delete(path: Path) -> None:
    for file in (path, *drafts(path)):
        file.unlink(missing_ok=True)


def _arrays(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if fields := next((names for kind, names in _FIELDS.items() if isinstance(value, kind)), None):
        for name in fields:
            yield from _arrays(f"{key}.{name}", getattr(value, name))
    elif sparse.issparse(value):
        yield from ((f"{key}:{part}", getattr(value, part)) for part in ("data", "indices", "indptr", "shape"))
    elif isinstance(value, np.ndarray):
        yield key, value
    else:
        yield f"{key}:json", np.frombuffer(orjson.dumps(value), np.uint8)


def _value(archive: Any, path: Path, key: str) -> Any:
    if kind := _PARTS.get(key.rpartition(".")[2]):
        return _lazy(kind, archive, path, key)
    if f"{key}:json" in archive:
        return orjson.loads(archive[f"{key}:json"].data)
    if f"{key}:data" in archive:
        data, indices, indptr, shape = (archive[f"{key}:{part}"] for part in ("data", "indices", "indptr", "shape"))
        return csr(data, indices, indptr, int(shape[1]))
    return archive[key]


def _lazy(kind: type, archive: Any, path: Path, key: str) -> Any:
    class Field:
        def __init__(self, name: str) -> None:
            self.name = name

        def __get__(self, owner: object, _: type) -> Any:
            try:
                return vars(owner).setdefault(self.name, _value(archive, path, f"{key}.{self.name}"))
            except _DAMAGED as error:
                delete(path)
                raise StoreError(f"the cache {path} was damaged and has been deleted: run this again") from error

    def plain(owner: object) -> tuple[Any, ...]:
        return object.__new__, (kind,), {name: getattr(owner, name) for name in _FIELDS[kind]}

    members = {name: Field(name) for name in _FIELDS[kind]}
    return object.__new__(type(kind.__name__, (kind,), members | {"__reduce__": plain}))
