"""Finds what each cell read and wrote: variables, files, and the state of libraries.

When unsure, it reports a dependency. kernel/effects.go describes the answer.
"""

from __future__ import annotations

import pickle
import re
import sys
from typing import Any

from . import names
from .outline import Outline
from .packages import Packages
from .touched import Found, TouchedFiles
from .watch import Watch
from .wire import Json

LAST_RESULT = "state:_"
ALL_RESULTS = "state:__"
SETTINGS = "state:settings"


def _random_states() -> dict[str, object]:
    """The generators that libraries share between all their callers."""
    states = {}
    if random := sys.modules.get("random"):
        states["state:random"] = random._inst.getstate()
    if numpy_random := sys.modules.get("numpy.random"):
        states["state:numpy.random"] = pickle.dumps(numpy_random.get_state(legacy=False))
    return states


class Cell:
    """One cell, from just before it runs."""

    def __init__(self, namespace: dict[str, Any], source: str) -> None:
        self._namespace = namespace
        self._source = source
        tree = names.parse(source)
        self._outline = outline = Outline(tree, names.of_tree(tree), namespace)
        self._watch = watch = Watch(namespace, outline)
        self._last_result = id(namespace.get("_"))
        self._random = _random_states() if outline.calls else {}
        self._packages = Packages(namespace, outline, watch)
        self._files = TouchedFiles(watch.texts, watch.uses_opaque, watch.methods)

    def effects(self, finished: bool) -> Json:
        found = self._files.end()
        self._watch.add_to(found, finished)
        self._packages.add_to(found)
        outline = self._outline
        if "_" in self._watch.reads:
            found.reads.add(LAST_RESULT)
        if not self._watch.reads.isdisjoint({"__", "___"}):
            found.reads.add(ALL_RESULTS)
        if id(self._namespace.get("_")) != self._last_result:
            found.writes.add(LAST_RESULT)
            found.changes.add(ALL_RESULTS)
        numbers = [name[1:] for name in self._watch.reads if re.fullmatch(r"_\d+", name)]
        numbers.extend(re.findall(r"\bOut\[(\d+)\]", self._source))
        found.reads.update(f"state:Out[{number}]" for number in numbers)
        if outline.calls:
            self._add_random(found, finished)
        found.reads.add(SETTINGS)
        if outline.configures(self._watch.reads):
            found.changes.add(SETTINGS)
        return found.as_json()

    def _add_random(self, found: Found, finished: bool) -> None:
        for name, state in _random_states().items():
            if finished and name == self._outline.seeded_first:
                found.writes.add(name)
                continue
            # One that this cell imported has no earlier state to compare with.
            may_be_used = name not in self._random and re.search("random|seed", self._source)
            if may_be_used or state != self._random.get(name, state):
                found.reads.add(name)
                found.changes.add(name)


def begin(namespace: dict[str, Any], request: Json) -> Cell | Json | None:
    """Starts to follow a cell that workbench sent. What it returns is for end."""
    if "workbench" not in request:
        return None
    try:
        return Cell(namespace, request["code"])
    except SyntaxError:
        return {}  # it will not run
    except Exception:
        return None


def end(cell: Cell | Json | None, finished: bool) -> list[Json]:
    """The payloads for the reply. Without one, workbench assumes that the cell used everything."""
    if cell is None:
        return []
    try:
        effects = cell.effects(finished) if isinstance(cell, Cell) else cell
    except Exception:
        return []
    return [{"source": "effects", "effects": effects}]
