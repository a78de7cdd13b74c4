import subprocess
import sys

import polars as pl
import pytest

from cohits.errors import CohitsError
from cohits.frames import Column, Tabular

TYPES = {"id": str, "rank": int, "score": float, "read": bool}
ROWS = [{"id": "007", "rank": 1, "score": 0.5, "read": True}, {"id": "記事", "rank": 2, "score": 0.0, "read": False}]


class Rows(list, Tabular):
    nullable = False

    def frame_columns(self):
        return [Column(name, kind, [row[name] for row in self], self.nullable) for name, kind in TYPES.items()]


@pytest.mark.parametrize("rows", [ROWS, []])
def test_columns_have_their_types_with_or_without_rows(rows):
    assert Rows(rows).to_polars().schema == {"id": pl.String, "rank": pl.Int64, "score": pl.Float64, "read": pl.Boolean}
    assert list(map(str, Rows(rows).to_pandas().dtypes)) == ["string", "int64", "float64", "bool"]
    assert Rows(rows).to_polars().to_dicts() == Rows(rows).to_pandas().to_dict("records") == rows


def test_none_is_a_missing_value_of_any_type():
    rows = Rows([ROWS[0], dict.fromkeys(TYPES)])
    rows.nullable = True
    assert rows.to_polars().to_dicts() == rows
    assert rows.to_pandas().isna().to_numpy().tolist() == [[False] * 4, [True] * 4]


def test_missing_pandas_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(CohitsError, match="pip install pandas"):
        Rows(ROWS).to_pandas()


def test_nothing_heavy_is_imported_before_use_and_pyarrow_is_not_needed():
    script = """
import sys
from cohits.frames import Column, Tabular
assert not {"numpy", "pandas", "polars"} & set(sys.modules)
sys.modules["pyarrow"] = None
class Ids(Tabular):
    def frame_columns(self):
        return [Column("id", str, ["a"])]
assert list(Ids().to_pandas()["id"]) == list(Ids().to_polars()["id"]) == ["a"]
"""
    subprocess.run([sys.executable, "-c", script], check=True)
