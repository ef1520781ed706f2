"""Completes the names of columns inside calls such as groupby(" and pl.col("."""

from __future__ import annotations

import re
from typing import Any

from .values import Answer

# The functions whose strings name columns, and the arguments that do in any function.
FUNCTIONS = re.compile(
    "col|group_?by|sort(_values|_by)?|select|drop(_duplicates|_nulls)?|set_index|value_counts|over"
    "|unique|explode|nlargest|nsmallest|partition_by|exclude|pivot(_table)?|melt|unpivot"
    "|(get_)?column"
)
ARGUMENTS = re.compile("by|(left_|right_)?on|subset|columns|index|values|id_vars|x|y|hue|color")
TOKEN = re.compile(
    r"""#.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|(?P<open>["'].*\Z)"""
    r"|(?P<call>\w*)\(|(?P<argument>\w+)\s*=(?!=)|\w+|[),]"
)


def complete(before: str, namespace: dict[str, Any]) -> Answer:
    """Answers with the part of a name that has been typed, and the names that it starts."""
    calls: list[tuple[str, str]] = []  # each open call, and the argument that it is at
    for token in TOKEN.finditer(before):
        if token["call"] is not None:
            calls.append((token["call"], ""))
        elif calls and token[0] == ")":
            calls.pop()
        elif calls and token["argument"]:
            calls[-1] = (calls[-1][0], token["argument"])
        elif calls and token["open"]:
            function, argument = calls[-1]
            if ARGUMENTS.fullmatch(argument) if argument else FUNCTIONS.fullmatch(function):
                return _matches(token["open"], before[: token.start()], function, namespace)
    return Answer({})


def _matches(opened: str, code: str, function: str, namespace: dict[str, Any]) -> Answer:
    quote, typed = opened[0], opened[1:]
    mentioned = reversed(re.findall(r"(?<![\w.])[^\W\d]\w*", code))
    names = next(filter(None, (_columns(namespace.get(word)) for word in mentioned)), [])
    if not names and function == "col":  # an expression that is not yet applied to a frame
        frames = (v for v in list(namespace.values()) if type(v).__module__.startswith("polars"))
        names = [name for frame in frames for name in _columns(frame)]
    written = (name.replace("\\", "\\\\").replace(quote, "\\" + quote) for name in names)
    matches = [name for name in written if name.startswith(typed) and name.isprintable()]
    return Answer({"Typed": typed, "Names": list(dict.fromkeys(matches))})


def _columns(value: Any) -> list[str]:
    kind = type(value)
    try:
        if hasattr(kind, "collect_schema"):
            names = value.collect_schema().names()
        elif hasattr(kind, "column_names"):
            names = value.column_names
        else:
            names = value.columns if hasattr(kind, "columns") else []
        return [name for name in names if isinstance(name, str)]
    except Exception:  # a lazy frame whose query is wrong
        return []
