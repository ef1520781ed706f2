"""Finds what a cell does to the state of packages: the project's modules and DuckDB's tables."""

from __future__ import annotations

import re
import sys
from types import FunctionType

from . import kinds
from .outline import Outline, package_name
from .snapshot import TOO_LARGE, Key, Namespace, Walker, holds, is_import, save
from .states import State
from .touched import Found
from .watch import OBJECT_BYTES, Watch

CHANGING_SQL = re.compile(
    r"(^|;)\s*(create|insert|update|delete|drop|alter|truncate|merge|copy|attach|use|set|load)\s",
    re.IGNORECASE | re.MULTILINE,
)
CHANGING_METHODS = frozenset({"register", "create_function", "to_table", "to_view", "insert_into"})


class Packages:
    def __init__(self, namespace: Namespace, outline: Outline, watch: Watch) -> None:
        values = [namespace.get(name) for name in watch.reads]
        imported = set(outline.imported.values())
        self._new = imported - sys.modules.keys()
        self._read = {package_name(value) for value in values if is_import(value)}
        self._changed = set(outline.changed_packages)
        self._states: dict[str, dict[Key, State]] = {}
        # What the project defines may use any of its module's state.
        definitions = [v if issubclass(type(v), (type, FunctionType)) else type(v) for v in values]
        for package in imported | self._read | set(map(kinds.package_of, definitions)):
            self._follow(package, Walker(namespace), outline.calls)
        self._read |= imported & {"duckdb"}
        is_changing = any(map(CHANGING_SQL.search, watch.texts))
        if "duckdb" in self._read and (is_changing or CHANGING_METHODS & watch.methods):
            self._changed.add("duckdb")

    def _follow(self, package: str, walker: Walker, calls: bool) -> None:
        module = sys.modules.get(package)
        if package in self._states or not kinds.is_of_project(module):
            return
        self._read.add(package)
        self._states[package] = {}
        graph = walker.walk(module, OBJECT_BYTES)
        save(graph, self._states[package], restorable=False)
        if calls and graph.gap == TOO_LARGE:
            self._changed.add(package)

    def add_to(self, found: Found) -> None:
        moved = {name for name, own in self._states.items() if not all(map(holds, own.values()))}
        new = {name for name in self._new if kinds.is_of_project(sys.modules.get(name))}
        found.reads.update(f"state:package {name}" for name in self._read)
        found.changes.update(f"state:package {name}" for name in self._changed | moved | new)
