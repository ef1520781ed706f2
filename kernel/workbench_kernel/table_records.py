"""Lists of dictionaries, tuples, objects or plain values, with the standard library alone."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import chain, islice
from numbers import Integral, Real
from typing import Any

from .table import (
    COMMONEST,
    ORDERINGS,
    Column,
    Filter,
    Sort,
    Summary,
    Table,
    is_missing,
    is_number,
    quoted,
)

SAMPLE = 200
KINDS: dict[str, Any] = {"bool": bool, "number": (Integral, Decimal), "float": Real, "time": date}


def _fields(rows: Sequence[Any]) -> list[tuple[str, str]]:
    """Returns each column's name, and the code that reads it from `row`."""
    types = set(map(type, rows))
    if types and all(issubclass(kind, Mapping) for kind in types):
        keys = dict.fromkeys(chain.from_iterable(rows))
        return [(str(key), _key_code(key)) for key in keys]
    if len(types) == 1 and dataclasses.is_dataclass(rows[0]):
        return [(field.name, f"row.{field.name}") for field in dataclasses.fields(rows[0])]
    if len(types) == 1 and hasattr(rows[0], "_fields"):
        return [(name, f"row[{at}]") for at, name in enumerate(rows[0]._fields)]
    if types and all(issubclass(kind, (list, tuple)) for kind in types):
        lengths = set(map(len, rows))
        return [(str(at), item_code(at, min(lengths))) for at in range(max(lengths))]
    return [("value", "row")]


def _key_code(key: Any) -> str:
    if type(key) in (str, int):
        return f"row.get({quoted(key)})"
    return f"{{repr(k): v for k, v in row.items()}}.get({quoted(repr(key))})"


def item_code(at: int, shortest: int) -> str:
    return f"row[{at}]" if at < shortest else f"(row[{at}] if len(row) > {at} else None)"


def _column(name: str, sample: list[Any]) -> Column:
    types = {type(value) for value in sample if not is_missing(value)}
    names = " | ".join(sorted(kind.__name__ for kind in types))
    for kind, parent in KINDS.items():
        if types and all(issubclass(found, parent) for found in types):
            return Column([name], names, kind)
    return Column([name], names, "text")


def _are_comparable(types: set[type]) -> bool:
    if all(issubclass(kind, (Real, Decimal)) for kind in types):
        return True
    return len(types) == 1 and issubclass(next(iter(types)), (str, date, timedelta))


def mixed_key(value: str) -> str:
    """Returns code that orders values of any types: the numbers, and then the rest as text."""
    return f"(0, {value}) if isinstance({value}, numbers.Real) else (1, str({value}))"


class Listed(Table):
    """A table whose profile is worked out from a list of a column's values."""

    null = "None"

    def _present(self, column: int) -> list[Any]:
        values = [v for v in self._all(column) if not is_missing(v)]
        return values if self._has_order(column) else list(map(str, values))

    def _has_order(self, column: int) -> bool:
        return _are_comparable({type(v) for v in self._all(column) if not is_missing(v)})

    def _all(self, column: int) -> Sequence[Any]:
        return self.read(0, self.count(), [column])[0]

    def summary(self, column: int) -> Summary:
        values = self._present(column)
        ranked = values if self._has_order(column) else []
        low, high = min(ranked, default=None), max(ranked, default=None)
        return Summary(self.count() - len(values), len(set(values)), low, high)

    def commonest(self, column: int) -> list[tuple[Any, int]]:
        return Counter(self._present(column)).most_common(COMMONEST)

    def at_least(self, column: int, bounds: list[Any]) -> list[int]:
        values = self._present(column)
        return [sum(1 for value in values if value >= bound) for bound in bounds]


class Records(Listed):
    modules = {"decimal": "decimal", "numbers": "numbers"}

    def __init__(self, rows: Sequence[Any], fields: list[tuple[str, str]] | None = None) -> None:
        fields = _fields(rows) if fields is None else fields
        self._rows = rows
        self._order: Sequence[int] = range(len(rows))
        self._found_types: dict[int, set[type]] = {}
        self._codes = [code for _, code in fields]
        self._readers = [self._function(code) for code in self._codes]
        sample = list(islice(rows, SAMPLE))
        self.columns = [
            _column(name, list(map(reader, sample)))
            for (name, _), reader in zip(fields, self._readers)
        ]

    def _function(self, code: str) -> Callable[[Any], Any]:
        function: Callable[[Any], Any] = self.evaluate(f"lambda row: {code}")
        return function

    def _types(self, column: int) -> set[type]:
        """Looks at every row: a column's kind comes from the first ones alone."""
        if column not in self._found_types:
            values = map(self._function(self._codes[column]), self._rows)
            # A NaN may stand among any values, but pandas' NA needs care.
            kept = (v for v in values if v is not None and not (isinstance(v, float) and v != v))
            self._found_types[column] = set(map(type, kept))
        return self._found_types[column]

    def _value_types(self, column: int) -> set[type]:
        return {kind for kind in self._types(column) if kind.__name__ not in ("NAType", "NaTType")}

    def _has_order(self, column: int) -> bool:
        return _are_comparable(self._value_types(column))

    def _presence(self, column: int) -> str:
        value = self._codes[column]
        if self._has_order(column) and self._types(column) == self._value_types(column):
            return f"{value} is not None and {value} == {value}"
        # Neither an array nor pandas' NA says whether it equals itself.
        return f'isinstance({value}, str) or str({value}) not in ("None", "nan", "<NA>", "NaT")'

    def _condition(self, condition: Filter) -> str:
        present = self._presence(condition.column)
        if condition.operator == "null":
            return f"not ({present})"
        if condition.operator == "not null":
            return f"({present})"
        return f"({present}) and {self._test(condition)}"

    def _test(self, condition: Filter) -> str:
        column, operator, text = condition
        value, types = self._codes[column], self._value_types(column)
        if operator == "contains":
            return f"{quoted(text.lower())} in str({value}).lower()"
        is_numeric = [issubclass(kind, (Real, Decimal)) for kind in types]
        if not is_number(text) or not any(is_numeric):
            return f"str({value}) {operator} {quoted(text.title() if types == {bool} else text)}"
        if types == {Decimal}:
            return f"{value} {operator} decimal.Decimal({quoted(text)})"
        if all(is_numeric):
            return f"{value} {operator} {text}"
        if operator in ORDERINGS:
            return f"isinstance({value}, numbers.Real) and {value} {operator} {text}"
        return f"str({value}) {operator} {quoted(text)}"

    def _key(self, sort: Sort) -> str:
        value = self._codes[sort.column]
        key = f"(0, {value})" if self._has_order(sort.column) else f"({mixed_key(value)})"
        return f"{key} if {self._presence(sort.column)} else ({-1 if sort.descending else 2},)"

    def arrange(self, filters: list[Filter], sorts: list[Sort]) -> None:
        order: Sequence[int] = range(len(self._rows))
        if filters:
            keeps = self._function(" and ".join(map(self._condition, filters)))
            order = [at for at, row in enumerate(self._rows) if keeps(row)]
        for sort in reversed(sorts):
            keys = list(map(self._function(self._key(sort)), self._rows))
            order = sorted(order, key=keys.__getitem__, reverse=sort.descending)
        self._order = order

    def code(self, name: str, filters: list[Filter], sorts: list[Sort]) -> str:
        code = name
        if filters:
            code = f"[row for row in {name} if {' and '.join(map(self._condition, filters))}]"
        for sort in reversed(sorts):
            reverse = ", reverse=True" * sort.descending
            code = f"sorted({code}, key=lambda row: {self._key(sort)}{reverse})"
        return code

    def count(self) -> int:
        return len(self._order)

    def read(self, start: int, stop: int, columns: list[int]) -> list[Sequence[Any]]:
        rows = [self._rows[at] for at in self._order[start:stop]]
        return [list(map(self._readers[column], rows)) for column in columns]

    def _all(self, column: int) -> Sequence[Any]:
        value = self._function(self._codes[column])
        return [value(self._rows[at]) for at in self._order]
