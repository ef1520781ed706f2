"""Answers the grid's requests. The package kernel/tabular describes them."""

from __future__ import annotations

import ast
import builtins
import math
import os
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from .table import Filter, Refusal, Sort, Table, cell_text, is_missing
from .table_sources import Opened, file_format, from_file, from_object
from .values import Answer

Json = dict[str, Any]

MOST_VIEWS = 4
FIRST_COLUMNS = 30
# A larger CSV file shows its first rows before a library is asked to read it.
PREVIEW_BYTES = 1 << 20
PREVIEW_ROWS = 300
BINS = 10
LABEL_CHARACTERS = 80
NUMBER_CHARACTERS = set("0123456789+-.einfa")

_views: dict[str, View] = {}


def answer(request: Json, namespace: Json) -> Answer:
    view = _views.pop(request["View"], None)
    if request["Close"]:
        return Answer({})
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            view = view or View(request["Source"], namespace)
            _views[request["View"]] = view
            for old in list(_views)[:-MOST_VIEWS]:
                del _views[old]
            return Answer(view.answer(request))
    except Refusal as refusal:
        return Answer({"Error": str(refusal)})
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        return Answer({"Error": f"{type(error).__name__}: {reason}"})


def _path(text: str, namespace: Json) -> str | None:
    """Returns the file that the user means, or None if they mean an expression."""
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    path = os.path.expanduser(text[1:-1] if is_quoted else text)
    is_variable = text.partition(".")[0] in namespace
    if os.path.isfile(path) and (file_format(path) or not is_variable):
        return path
    if file_format(path) and not is_variable:
        raise Refusal(f"the kernel finds no file {path} from {os.getcwd()}")
    return None


def _only_reads(expression: str) -> bool:
    acts = (ast.Call, ast.NamedExpr)
    return not any(isinstance(node, acts) for node in ast.walk(ast.parse(expression, mode="eval")))


def _result_name(cell: int, namespace: Json) -> str | None:
    """Names a cell's result: by a variable that holds it, if there is one."""
    results = namespace.get("Out", getattr(builtins, "Out", None))
    if not isinstance(results, dict) or cell not in results:
        return None
    names = (name for name, value in namespace.items() if value is results[cell])
    return next((name for name in names if not name.startswith("_")), f"Out[{cell}]")


class View:
    """What one grid looks at, and in which order."""

    def __init__(self, source: Json, namespace: Json) -> None:
        self._namespace = namespace
        self._title: str = _result_name(source["Cell"], namespace) or source["Text"]
        if not self._title:
            raise Refusal("the kernel does not hold that value: give it a name, and /view that")
        path = _path(self._title, namespace)
        self._path = path and os.path.abspath(path)
        self._follows = not path and _only_reads(self._title)
        self._value = None if path or self._follows else eval(self._title, namespace)
        self._readers: Iterator[Opened] = from_file(self._path) if self._path else iter(())
        self._opened: Opened | None = None
        self._is_preview = False
        self._version: int | None = None
        self._arrangement: object = None
        self._is_described = False

    @property
    def _table(self) -> Table:
        assert self._opened
        return self._opened.table

    def _use(self, opened: Opened) -> None:
        self._opened = opened
        self._arrangement = ([], [])
        self._is_described = False
        self._total = opened.table.known_count()
        seen: Counter[str] = Counter()
        self._keys: dict[str, int] = {}
        for at, column in enumerate(opened.table.columns):
            name = "index " * column.is_index + repr(column.levels)
            seen[name] += 1
            self._keys[f"{name} {seen[name]}"] = at

    def _open(self, request: Json) -> None:
        if not self._path:
            if request["Version"] != self._version:
                self._opened = self._version = None  # so that a deleted variable's memory is freed
                value = eval(self._title, self._namespace) if self._follows else self._value
                self._use(from_object(value, self._title))
                self._version = request["Version"]
        elif not self._suits_preview(self._path, request):
            if self._is_preview or not self._opened:
                self._open_file(self._path)
        elif not self._opened:
            from .table_csv import Csv, Dialect

            self._use(Opened(Csv(Dialect(self._path), PREVIEW_ROWS), ""))
            self._is_preview = True
            self._total = None

    def _open_file(self, path: str) -> None:
        self._readers = from_file(path)
        self._use(next(self._readers))
        self._is_preview = False

    def _suits_preview(self, path: str, request: Json) -> bool:
        page = request["Page"]
        if not page or any(request[part] for part in ("Sorts", "Filters", "Count")):
            return False
        if page["Row"] + page["Rows"] > PREVIEW_ROWS or self._opened:
            return self._is_preview and page["Row"] + page["Rows"] <= PREVIEW_ROWS
        return file_format(path) in ("csv", None) and os.path.getsize(path) > PREVIEW_BYTES

    def answer(self, request: Json) -> Json:
        self._open(request)
        while True:
            try:
                return self._answer(request)
            except Exception as error:
                # A lazy reader meets a line that it cannot parse only when it gets there.
                if not self._path or not _is_unreadable(error):
                    raise
                self._use(next(self._readers))

    def _answer(self, request: Json) -> Json:
        table, keys = self._table, self._keys
        filters = [
            Filter(keys[f["Column"]], f["Operator"], f["Value"])
            for f in request["Filters"] or []
            if f["Column"] in keys
        ]
        sorts = [
            Sort(keys[s["Column"]], s["Descending"])
            for s in request["Sorts"] or []
            if s["Column"] in keys
        ]
        if (filters, sorts) != self._arrangement:
            self._arrangement = None
            table.arrange(filters, sorts)
            self._arrangement = (filters, sorts)
        reply: Json = {}
        if page := request["Page"]:
            reply["Page"] = self._page(page)
        if search := request["Find"]:
            reply["Found"] = self._find(search)
        if request["Profile"] in keys:
            reply["Profile"] = _profile(table, keys[request["Profile"]])
        if request["Code"]:
            reply["Code"] = self._code(filters, sorts)
        rows = table.count() if request["Count"] else table.known_count()
        rows = None if self._is_preview else rows
        if not filters and rows is not None:
            self._total = rows
        reply["Rows"] = -1 if rows is None else rows
        reply["Total"] = -1 if self._total is None else self._total
        if request["Describe"] or not self._is_described:
            reply["Shape"] = self._shape()
            self._is_described = True
        return reply

    def _shape(self) -> Json:
        columns = [
            {"Key": key, "Levels": c.levels, "Type": c.type, "Kind": c.kind, "Index": c.is_index}
            for key, c in zip(self._keys, self._table.columns)
        ]
        return {"Title": self._title, "Columns": columns}

    def _page(self, page: Json) -> Json:
        keys = [k for k in page["Columns"] or list(self._keys)[:FIRST_COLUMNS] if k in self._keys]
        start, columns = page["Row"], [self._keys[key] for key in keys]
        values = self._table.read(start, start + page["Rows"], columns) if keys else []
        cells = [self._cells(column, page["Characters"]) for column in values]
        return {"Row": start, "Columns": dict(zip(keys, cells))}

    def _cells(self, values: Sequence[Any], most: int) -> Json:
        if set(map(type, values)) <= {int, float}:
            texts = list(map(repr, values))
            missing = [row for row, text in enumerate(texts) if text == "nan"]
        else:
            texts = [cell_text(value, most) for value in values]
            missing = [row for row, value in enumerate(values) if is_missing(value)]
        for row in missing:
            texts[row] = {"None": self._table.null, "nan": "NaN"}.get(texts[row], texts[row])
        return {"Texts": texts, "Missing": missing}

    def _find(self, search: Json) -> Json | None:
        table, text = self._table, search["Text"].lower()
        keys = {self._keys[key]: key for key in search["Columns"] if key in self._keys}
        is_numeric = set(text) <= NUMBER_CHARACTERS
        kinds = {column: table.columns[column].kind for column in keys}
        columns = [c for c in keys if is_numeric or kinds[c] not in ("number", "float")]
        nested = [c for c in columns if kinds[c] == "other"]
        plain = [c for c in columns if kinds[c] != "other"]
        for start, stop in _stretches(search["Row"], table.count(), search["Backward"]):
            rows = table.find(start, stop, plain, text) if plain else []
            rows += Table.find(table, start, stop, nested, text) if nested else []
            if rows:
                row = max(rows) if search["Backward"] else min(rows)
                cells = zip(columns, table.read(row, row + 1, columns))
                holding = (column for column, (value,) in cells if text in str(value).lower())
                return {"Row": row, "Column": keys[next(holding, columns[0])]}
        return None

    def _code(self, filters: list[Filter], sorts: list[Sort]) -> str:
        assert self._opened
        name, lines = self._opened.code, []
        if not name.isidentifier() and (filters or sorts):
            names = ("table" + str(n or "") for n in range(len(self._namespace) + 1))
            name = next(name for name in names if name not in self._namespace)
            lines.append(f"{name} = {self._opened.code}")
        lines.append(self._table.code(name, filters, sorts))
        imports = [
            f"import {module}" + f" as {alias}" * (alias != module)
            for alias, module in (self._table.modules | self._opened.modules).items()
            if f"{alias}." in "".join(lines)
            and getattr(self._namespace.get(alias), "__name__", "") != module
        ]
        return "\n".join(imports + lines)


def _is_unreadable(error: Exception) -> bool:
    marks = ("could not parse", "invalid utf-8", "more fields", "csv error", "error parsing")
    return any(mark in str(error).lower() for mark in marks)


def _stretches(row: int, count: int, backward: bool) -> Iterator[tuple[int, int]]:
    """Covers every row from one on, round the end, in growing steps: a near match is quick."""
    if count == 0:
        return
    row, left, size = row % count, count, 1000
    while left:
        step = min(size, left, row + 1 if backward else count - row)
        yield (row + 1 - step, row + 1) if backward else (row, row + step)
        row = (row - step if backward else row + step) % count
        left -= step
        size = min(size * 8, 500_000)


def _profile(table: Table, column: int) -> Json:
    nulls, distinct, low, high = table.summary(column)
    kind, rows = table.columns[column].kind, table.count()
    profile: Json = {"Rows": rows, "Nulls": int(nulls), "Distinct": int(distinct)}
    if distinct and low is not None:
        profile |= {"Low": _label(low), "High": _label(high)}
    bounds = _bounds(low, high, kind) if distinct > BINS and low is not None else []
    if bounds:
        reached = [rows - nulls, *table.at_least(column, bounds[1:]), 0]
        bars = [(bound, reached[at] - reached[at + 1]) for at, bound in enumerate(bounds)]
    else:
        bars = table.commonest(column)
    profile["IsHistogram"] = bool(bounds)
    profile["Bars"] = [{"Label": _label(value), "Count": int(count)} for value, count in bars]
    return profile


def _label(value: Any) -> str:
    return cell_text(value, LABEL_CHARACTERS)


def _bounds(low: Any, high: Any, kind: str) -> list[Any]:
    """Returns where each bar of a histogram starts, or nothing if the values suit none."""
    if kind == "time":
        starts = sorted({low + (high - low) // BINS * at for at in range(BINS)})
        return starts if len(starts) > 1 else []
    if kind not in ("number", "float") or not 0 < float(high) - float(low) < math.inf:
        return []
    span = float(high) - float(low)
    power = math.floor(math.log10(span / BINS))
    step = next(m * 10**power for m in (1, 2, 5, 10) if span / (m * 10**power) <= BINS + 2)
    steps = range(math.floor(float(low) / step), math.floor(float(high) / step) + 1)
    return [round(at * step, max(-power, 0)) for at in steps]
