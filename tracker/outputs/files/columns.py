"""The CSV's columns as arrays, for a program's own tables."""

import math
from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np

from tracker.core.results import Face, Result
from tracker.outputs.files.table import SCHEMA, Columns

NUMBERS = [columns for columns in SCHEMA if columns.form != "%s"]


def cells(columns: Columns, result: Result, face: Face | None, empty: float) -> Iterable[object]:
    if face:
        return columns.values(result, face)
    return columns.faceless(result) if columns.faceless else [empty] * len(columns.names)


def as_columns(results: Iterable[Result]) -> dict[str, Any]:
    """The CSV's columns by name, unrounded and with NaN for an empty cell: `pandas.DataFrame(as_columns(results))`."""
    numbers: array[Any] = array("d")
    algorithms, files = list[str](), list[str | None]()
    for result in results:
        for face in result.faces or (None,):
            for one in NUMBERS:
                numbers.extend(cells(one, result, face, math.nan))
            algorithms.append(result.algorithm)
            files.append(result.file)
    names = [(name, int if one.form == "%d" else float) for one in NUMBERS for name in one.names]
    table = np.frombuffer(numbers).reshape(-1, len(names)).T
    found: dict[str, Any] = {name: row.astype(kind, copy=False) for (name, kind), row in zip(names, table, strict=True)}
    found["algorithm"] = algorithms
    return {name: found[name] for one in SCHEMA for name in one.names} | ({"file": files} if any(files) else {})
