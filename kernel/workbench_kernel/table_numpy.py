"""NumPy arrays. Past two dimensions, each cell is an array."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from .table import Column, Filter, Sort, all_of, quoted
from .table_records import Listed, mixed_key

KINDS = {"i": "number", "u": "number", "f": "float", "b": "bool", "M": "time"}


class NumPy(Listed):
    modules = {"np": "numpy", "numbers": "numbers"}

    def __init__(self, array: Any) -> None:
        self._array = array
        self._order: Any = None
        if array.dtype.names:
            self._keys = list(array.dtype.names)
            self.columns = [self._column(name, array.dtype[name], 1) for name in self._keys]
        elif array.ndim == 1:
            self._keys = [slice(None)]
            self.columns = [self._column("value", array.dtype, 1)]
        else:
            self._keys = [(slice(None), at) for at in range(array.shape[1])]
            self.columns = [self._column(str(key[1]), array.dtype, 2) for key in self._keys]

    def _column(self, name: str, dtype: Any, dimensions: int) -> Column:
        is_flat = self._array.ndim == dimensions
        return Column([name], str(dtype), KINDS.get(dtype.kind, "text") if is_flat else "text")

    def _reference(self, name: str, column: int) -> str:
        if self._array.dtype.names:
            return f"{name}[{quoted(self._keys[column])}]"
        return name if self._array.ndim == 1 else f"{name}[:, {column}]"

    def _condition(self, name: str, condition: Filter) -> str:
        values, value = self._reference(name, condition.column), self.literal(condition)
        kind = self.columns[condition.column].kind
        if condition.operator in ("null", "not null"):
            if self._array[self._keys[condition.column]].dtype.kind == "O":
                missing = f"(np.equal({values}, None) | ({values} != {values}))"
                return missing if condition.operator == "null" else f"~{missing}"
            return f"{values} {'!=' if condition.operator == 'null' else '=='} {values}"
        if condition.operator == "contains":
            text = quoted(condition.value.lower())
            return f"np.char.find(np.char.lower({values}.astype(str)), {text}) >= 0"
        if kind == "text":
            values += ".astype(str)"
        elif kind == "time":
            value = f"np.datetime64({value})"
        return f"{values} {condition.operator} {value}"

    def _indices(self, values: str, sort: Sort) -> str:
        dtype = self._array[self._keys[sort.column]].dtype
        if dtype.kind in "OmM" or np.ma.isMaskedArray(self._array):
            return self._indices_with_gaps(values, sort, dtype)
        if not sort.descending:
            return f'np.argsort({values}, kind="stable")'
        if self.columns[sort.column].kind == "float":
            return f'np.argsort(-{values}, kind="stable")'  # which leaves NaN last
        return f'len({values}) - 1 - np.argsort({values}[::-1], kind="stable")[::-1]'

    def _indices_with_gaps(self, values: str, sort: Sort, dtype: Any) -> str:
        """NumPy cannot sort None, and reversing its order would put missing values first."""
        if dtype.kind == "O":
            last = -1 if sort.descending else 2
            key = f"({mixed_key('v[at]')}) if str(v[at]) not in ('None', 'nan') else ({last},)"
            order = f"sorted(range(len(v)), key=lambda at: {key}, reverse={sort.descending})"
            return f"(lambda v: np.array({order}, int))({values})"
        ranks = "-" * sort.descending + "np.unique(np.ma.getdata(v), return_inverse=True)[1]"
        return f"(lambda v: np.lexsort(({ranks}, np.ma.filled(v != v, True))))({values})"

    def _mask(self, name: str, filters: list[Filter]) -> str:
        return all_of([self._condition(name, condition) for condition in filters])

    def arrange(self, filters: list[Filter], sorts: list[Sort]) -> None:
        order = None
        if filters:
            order = np.flatnonzero(self.evaluate(self._mask("array", filters), array=self._array))
        for sort in reversed(sorts):
            values = self._array[self._keys[sort.column]]
            values = values if order is None else values[order]
            ranked = self.evaluate(self._indices("values", sort), values=values)
            order = ranked if order is None else order[ranked]
        self._order = order

    def code(self, name: str, filters: list[Filter], sorts: list[Sort]) -> str:
        code = f"{name}[{self._mask(name, filters)}]" if filters else name
        for sort in reversed(sorts):
            if code == name:
                code = f"{name}[{self._indices(self._reference(name, sort.column), sort)}]"
            else:
                indices = self._indices(self._reference("a", sort.column), sort)
                code = f"(lambda a: a[{indices}])({code})"
        return code

    def _has_order(self, column: int) -> bool:
        values = self._array[self._keys[column]]
        if values.dtype.kind == "O":
            return super()._has_order(column)
        return values.ndim == 1 and values.dtype.kind not in "cV"

    def count(self) -> int:
        return len(self._array if self._order is None else self._order)

    def read(self, start: int, stop: int, columns: list[int]) -> list[Sequence[Any]]:
        rows = slice(start, stop) if self._order is None else self._order[start:stop]
        return [_values(self._array[self._keys[column]][rows]) for column in columns]


def _values(array: Any) -> Sequence[Any]:
    if array.ndim == 1 and array.dtype.kind in "mM":
        return [None if np.isnat(value) else value for value in array]
    if array.ndim == 1 and array.dtype.kind == "f" and array.itemsize < 8:
        array = array.astype(str).astype(float)  # 0.1, and not 0.10000000149
    values: list[Any] = array.tolist()
    return values
