"""Finds the variables that a cell reads, binds and changes in place.

Unlike a snapshot, it keeps nothing alive that the cell may want freed, and looks only at what the
cell can reach, so it is cheap enough for every cell.
"""

from __future__ import annotations

import os
import re
import weakref
from typing import Any

from . import arrays, kinds
from .outline import Outline
from .snapshot import (
    NEARBY_OBJECTS,
    TOO_LARGE,
    Graph,
    Key,
    Namespace,
    Reach,
    Walker,
    holds,
    is_import,
    save,
    variables_of,
)
from .states import ABSENT, SCALARS, State, same
from .touched import Found

# What is larger is not compared, and counts as changed by any code that could change it.
OBJECT_BYTES = 1 << 20
ARRAY_BYTES = 1 << 26
ARRAYS = (arrays.Array, arrays.Tensor, arrays.Pandas, arrays.Polars)
# These read their files and tables only when they are used.
LAZY_TYPES = ("LazyFrame", "DuckDBPyRelation")
TABLE_PACKAGES = ("pandas", "polars", "pyarrow", "duckdb", "_duckdb")
SQL = re.compile(r"\s*\(?\s*(select|from|with|create|insert|copy|describe|summarize|pivot)\s", re.I)
LONGEST_QUERY = 100_000

# For the variables that cannot be looked into: which others each was made from or with, and which
# globals its code may use.
_kin: dict[str, set[str]] = {}
_latent_reads: dict[str, set[str]] = {}
# For the lazy ones: the strings of the cells that made them.
_latent_texts: dict[str, list[str]] = {}


class Before:
    """What a name stood for."""

    def __init__(self, value: Any, may_hold: bool) -> None:
        self._id = id(value)
        self._get: Any = None
        try:
            self._get = weakref.ref(value)
        except TypeError:
            if value is ABSENT or may_hold and value.__sizeof__() < OBJECT_BYTES:
                self._get = lambda: value
        self._is_weak = isinstance(self._get, weakref.ref)

    def is_still(self, value: object) -> bool | None:
        """None means that it cannot be told: a new object may have the address of a freed one."""
        if self._get is None:
            return None if id(value) == self._id else False
        old = self._get()
        return same(old, value) and not (self._is_weak and old is None)


class Watch:
    def __init__(self, namespace: Namespace, outline: Outline) -> None:
        self._namespace, self._outline = namespace, outline
        code = outline.names
        named = set(code.reads)
        writes = set(code.writes)
        code.writes = set()  # Reach would look through what is about to be replaced
        reach = Reach(namespace, code, OBJECT_BYTES)
        latent = (_latent_reads.get(name, ()) for name, graph in reach.used.items() if graph.gap)
        if more := set().union(*latent) - reach.used.keys():
            code.reads |= more
            code.changes |= more
            reach = Reach(namespace, code, OBJECT_BYTES)
        code.writes = writes
        graphs = reach.used.values()
        self._function_reads = code.deferred.union(*(graph.names.reads for graph in graphs))
        indirect = self._function_reads | code.reads | reach.used.keys()
        self.reads = named | indirect - outline.bound_first

        self._sees_all = code.dynamic or outline.imports_all or any(g.names.dynamic for g in graphs)
        targets = writes.union(*(graph.names.writes for graph in graphs))
        targets.update(variables_of(namespace) if self._sees_all else ())
        self._before = {
            name: Before(namespace.get(name, ABSENT), may_hold=name not in outline.deleted)
            for name in targets
        }
        # The strings that it may hand to a library, and the attributes that it may call.
        self.texts = self._texts(list(graphs)) if outline.calls else []
        self.methods = outline.attributes.union(*(graph.names.attributes for graph in graphs))

        self._states: dict[Key, State] = {}
        self._parts: dict[str, set[Key]] = {}
        self._opaque: set[str] = set()
        for name, graph in reach.used.items():
            if name in namespace and name in self.reads and name not in outline.deleted:
                self._keep(name, graph, reach)
        self.uses_opaque = bool(self._opaque)
        self.reads |= _named_in_queries(self.texts, namespace)

    def _texts(self, graphs: list[Graph]) -> list[str]:
        values: list[Any] = [self._namespace.get(name) for name in self.reads]
        texts = [*self._outline.texts, *(os.fspath(value) for value in values if _is_path(value))]
        texts.extend(text for name in self.reads for text in _latent_texts.get(name, ()))
        texts.extend(text for graph in graphs for text in graph.names.texts)
        return [text for text in dict.fromkeys(texts) if len(text) <= LONGEST_QUERY]

    def _keep(self, name: str, graph: Graph, reach: Reach) -> None:
        value = self._namespace[name]
        states = reach.walker.kind(value).states
        if self._copy_would_show(value, states):
            graph = Graph().give_up("it must be left to itself")
        elif graph.gap == TOO_LARGE and states and states[0] in ARRAYS:
            is_shared = states[0] in (arrays.Pandas, arrays.Polars)  # their copies cost nothing
            if not is_shared or name not in self._outline.names.writes:
                free = states[0].size(value) if is_shared else 0
                graph = reach.walker.walk(value, ARRAY_BYTES + free)
        save(graph, self._states, restorable=False)
        self._parts[name] = set(graph.objects)
        if graph.gap and name in reach.at_risk:
            self._opaque.add(name)

    def _copy_would_show(self, value: Any, states: tuple[type[State], ...]) -> bool:
        """Reports whether holding on to a value could change what the cell does."""
        if arrays.Array in states:
            return "resize" in self._outline.attributes  # numpy counts the references
        return arrays.Pandas in states and arrays.borrows(value, list(self._namespace.values()))

    def add_to(self, found: Found, finished: bool) -> None:
        moved = {key for key, state in self._states.items() if not holds(state)}
        changed = {name for name, parts in self._parts.items() if not moved.isdisjoint(parts)}
        changed |= self._opaque
        bound = self._add_bindings(found, finished)
        if changed:
            found.changes |= changed | self._sharing(changed, moved)
        found.reads |= self.reads

        used = {name for name in self.reads | bound if _is_mutable(self._namespace.get(name))}
        kin = used.union(*(_kin.get(name, ()) for name in used & self.reads))
        latent = self._function_reads | self._outline.lazy_reads
        for name in bound:
            _kin[name], _latent_reads[name] = kin, latent
            is_lazy = type(self._namespace.get(name)).__name__ in LAZY_TYPES
            _latent_texts[name] = self.texts if is_lazy else []
        for name in changed - bound:
            _kin[name] = kin | _kin.get(name, set())
            _latent_reads[name] = latent | _latent_reads.get(name, set())

    def _add_bindings(self, found: Found, finished: bool) -> set[str]:
        bound = (
            set(variables_of(self._namespace)) - self._before.keys() if self._sees_all else set()
        )
        for name, before in self._before.items():
            value = self._namespace.get(name, ABSENT)
            is_still = before.is_still(value)
            is_sure = finished and name in self._outline.names.always_writes
            if is_still and is_sure and not _is_mutable(value):
                found.repeats.add(name)
            elif is_still is False or is_sure:
                bound.add(name)
            elif is_still is None and name in self._outline.names.writes:
                found.changes.add(name)
        found.writes |= bound
        return bound

    def _sharing(self, changed: set[str], moved: set[Key]) -> set[str]:
        """The other variables that hold, or may hold, a part of what has changed."""
        walker, sharing = Walker(self._namespace), set()
        objects = {key: self._states[key].value for key in moved}
        for name in self._opaque:
            objects.update(_bulk_of(name, self._namespace))
        moved, views = set(objects), _arrays_in(objects)
        for name, value in variables_of(self._namespace).items():
            if name in changed or not _is_mutable(value):
                continue
            kin = {n for n in changed if name in _kin.get(n, ()) or n in _kin.get(name, ())}
            if not moved and not kin:
                continue
            graph = walker.walk(value, float("inf"), nearby=True)
            if (
                not moved.isdisjoint(graph.objects)
                or arrays.overlap(views, _arrays_in(graph.objects))
                or kin
                and _hides_parts(graph, kin & self._opaque)
            ):
                sharing.add(name)
        return sharing


def _named_in_queries(texts: list[str], namespace: Namespace) -> set[str]:
    """DuckDB and polars find tables among the variables, and pandas finds what follows an @."""
    named = {name for text in texts for name in re.findall(r"@(\w+)", text)} & namespace.keys()
    if any(map(SQL.match, texts)):  # an f-string comes in pieces
        words = {word for text in texts for word in re.findall(r"\w+", text)} & namespace.keys()
        named.update(w for w in words if kinds.package_of(type(namespace[w])) in TABLE_PACKAGES)
    return named


def _bulk_of(name: str, namespace: Namespace) -> dict[Key, Any]:
    """The large parts of a value that was not compared, any of which may have changed."""
    walker = Walker(namespace, with_storage=True)
    objects = walker.walk(namespace.get(name), float("inf"), nearby=True).objects.items()
    return {k: part for k, part in objects if k[1] in ARRAYS or k[1].width(part) > NEARBY_OBJECTS}


def _arrays_in(objects: dict[Key, Any]) -> list[Any]:
    return [value for key, value in objects.items() if key[1] is arrays.Array][:NEARBY_OBJECTS]


def _hides_parts(graph: Graph, opaque_kin: set[str]) -> bool:
    """Reports whether a value may hold more than its graph shows, as a figure holds its axes."""
    if graph.gap:
        return bool(opaque_kin) or graph.gap.endswith("iterator")
    if len(graph.objects) > NEARBY_OBJECTS // 2:
        return True
    wide = ((s, v) for (_, s), v in graph.objects.items() if s.width(v) > NEARBY_OBJECTS)
    return any(not SCALARS.issuperset(map(type, _sample(value))) for _, value in wide)


def _sample(container: Any) -> list[Any]:
    items = container.values() if isinstance(container, dict) else container
    return [item for item, _ in zip(items, range(NEARBY_OBJECTS))]


def _is_mutable(value: Any) -> bool:
    return value is not ABSENT and type(value) not in SCALARS and not is_import(value)


def _is_path(value: Any) -> bool:
    return type(value) is str or kinds.package_of(type(value)) == "pathlib" and _has_path(value)


def _has_path(value: object) -> bool:
    return hasattr(type(value), "__fspath__")
