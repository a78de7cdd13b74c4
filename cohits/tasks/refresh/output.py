"""The lists as a file, which appears whole or not at all."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

from cohits.cells import id_cell
from cohits.files import replacing
from cohits.graph.arrays import Floats, Ints

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


@contextmanager
def list_file(path: Path, article_ids: list[str]) -> Iterator[Callable[[list[str], Ints, Floats], None]]:
    """Gives a function that adds a batch of readers, with the columns and scores of their lists."""
    suffix = path.suffix.lower()
    separator = _SEPARATORS.get(suffix)

    def series(ids: list[str]) -> pl.Series:
        return pl.Series(list(map(id_cell, ids)) if separator else ids, dtype=pl.String)

    articles = series(article_ids)
    schema = {"user_id": pl.String, "rank": pl.Int64, "article_id": pl.String, "score": pl.Float64}
    frames = [pl.DataFrame(schema=schema)]

    with replacing(path) as file:

        def add(users: list[str], columns: Ints, scores: Floats) -> None:
            rows, places = np.nonzero(columns >= 0)
            values = (
                series(users).gather(rows),
                places + 1,
                articles.gather(columns[rows, places]),
                scores[rows, places],
            )
            frame = pl.DataFrame(dict(zip(schema, values, strict=True)))
            if separator:
                file.write(frame.write_csv(separator=separator, include_header=False).encode())
            elif suffix == ".jsonl":
                file.write(frame.write_ndjson().encode())
            else:
                frames.append(frame)

        if separator:
            file.write(frames[0].write_csv(separator=separator).encode())
        yield add
        if suffix == ".parquet":
            pl.concat(frames).write_parquet(file)
        elif suffix == ".json":
            file.write(pl.concat(frames).write_json().encode())
