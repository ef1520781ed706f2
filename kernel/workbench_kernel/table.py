"""What the grid needs of a table. There is one subclass for each library."""

from __future__ import annotations

import json
import re
import struct
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from .values import Brief

COMMONEST = 10
ORDERINGS = ("<", "<=", ">", ">=")


class Column(NamedTuple):
    levels: list[str]
    type: str
    kind: str  # number, float, bool, time, text or other
    is_index: bool = False


class Filter(NamedTuple):
    column: int
    operator: str  # a comparison, contains, null, or not null
    value: str


class Sort(NamedTuple):
    column: int
    descending: bool


class Summary(NamedTuple):
    nulls: int
    distinct: int
    low: Any
    high: Any


class Refusal(Exception):
    """Says in plain words why the grid cannot do something."""


class Table(ABC):
    """A view of an object, which it never changes. Rows count from 0, as filtered and sorted.

    A filter runs the very code that the user is offered for it, so the two cannot differ.
    """

    columns: list[Column]
    # The modules that the code uses, by the names that it uses for them.
    modules: dict[str, str] = {}
    null = "null"

    @abstractmethod
    def arrange(self, filters: list[Filter], sorts: list[Sort]) -> None:
        """Replaces the filters and the order. Sorts are stable, with missing values last."""

    @abstractmethod
    def code(self, name: str, filters: list[Filter], sorts: list[Sort]) -> str:
        """Returns an expression that arranges the object of that name likewise."""

    @abstractmethod
    def count(self) -> int: ...

    def known_count(self) -> int | None:
        """Returns None if counting would run a query."""
        return self.count()

    @abstractmethod
    def read(self, start: int, stop: int, columns: list[int]) -> list[Sequence[Any]]:
        """Returns each column's values in a range of rows, which may pass the end."""

    def find(self, start: int, stop: int, columns: list[int], text: str) -> list[int]:
        """Returns at least the first and the last row of a range that hold some lowercase text."""
        return [
            start + row
            for values in self.read(start, stop, columns)
            for row, value in enumerate(values)
            if value is not None and text in str(value).lower()
        ]

    @abstractmethod
    def summary(self, column: int) -> Summary: ...

    @abstractmethod
    def commonest(self, column: int) -> list[tuple[Any, int]]: ...

    @abstractmethod
    def at_least(self, column: int, bounds: list[Any]) -> list[int]:
        """Counts the values that reach each bound."""

    def evaluate(self, code: str, **names: Any) -> Any:
        return evaluate(code, self.modules, **names)

    def require_comparable(self, condition: Filter) -> None:
        column = self.columns[condition.column]
        if column.kind == "other":
            raise Refusal(
                f"a column of type {column.type} can be filtered only by null or not null"
            )

    def literal(self, condition: Filter) -> str:
        """Writes a filter's value in Python. The client has checked numbers and truth values."""
        kind = self.columns[condition.column].kind
        if kind in ("number", "float"):
            return condition.value
        return condition.value.title() if kind == "bool" else quoted(condition.value)


def evaluate(code: str, modules: dict[str, str], **names: Any) -> Any:
    from importlib import import_module

    return eval(code, {alias: import_module(module) for alias, module in modules.items()} | names)


def quoted(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def is_number(text: str) -> bool:
    """Reports whether what the user typed can stand in code as a number."""
    return bool(re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?", text, re.ASCII))


def all_of(conditions: list[str]) -> str:
    return conditions[0] if len(conditions) == 1 else " & ".join(f"({c})" for c in conditions)


def single_precision(value: float | None) -> float | None:
    """Returns 0.1 for the 0.10000000149 that a 32-bit float becomes in Python."""
    if value is None or not abs(value) < 3.4e38:
        return value
    shorter = (float(f"{value:.{digits}g}") for digits in range(6, 10))
    return next(s for s in shorter if struct.pack("f", s) == struct.pack("f", value))


def is_missing(value: Any) -> bool:
    if isinstance(value, float):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant")


def cell_text(value: Any, most: int) -> str:
    try:
        if isinstance(value, (list, tuple, dict, set, bytes)):
            text = Brief(most, most, 20).repr(value)
        else:
            text = str(value)
    except Exception as error:
        text = f"<{type(error).__name__}>"
    return text if len(text) <= most else text[:most] + "…"
