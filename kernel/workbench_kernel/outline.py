"""What a cell's syntax says of its dependencies, beyond the names in it."""

from __future__ import annotations

import ast
import builtins
import re
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from . import kinds, names
from .snapshot import is_import
from .touched import is_installed

# A call whose result is dropped changes a library's settings if its dotted name has one of these.
SETTER = re.compile(
    r"\b(set|set_\w+|seterr|setlocale|setrecursionlimit|setattr|use|rc|rcdefaults|rcParams|environ"
    r"|path\.(append|insert|extend)|chdir|filterwarnings|simplefilter|register\w*|[cC]onfig\w*"
    r"|basicConfig|load_dotenv|enable\w*|disable\w*|reload|reset_option|manual_seed|pandas$)\b"
)
UPDATERS = frozenset({"update", "setdefault", "pop", "clear", "append", "insert", "extend"})
SETTING_MAGICS = frozenset(
    {"matplotlib", "load_ext", "config", "env", "set_env", "cd", "precision", "pip", "conda"}
)
GENERATORS = {"random": "state:random", "numpy": "state:numpy.random"}

# The functions of earlier cells that change settings when they are called.
_configuring_functions: set[str] = set()


def _running(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes that run with this one, which leaves out the bodies of functions."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, names.FUNCTIONS):
            pending.extend([node.args, *getattr(node, "decorator_list", [])])
        else:
            pending.extend(ast.iter_child_nodes(node))


def _is_call(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) or bool(getattr(node, "decorator_list", None))


def _dotted(node: ast.AST) -> list[str]:
    """The names in a chain such as a.b[0].c(), or none if it does not begin with one."""
    parts = []
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Call)):
        if isinstance(node, ast.Attribute):
            parts.append(node.attr)
        node = node.func if isinstance(node, ast.Call) else node.value
    return [node.id, *reversed(parts)] if isinstance(node, ast.Name) else []


def package_name(value: Any) -> str:
    if isinstance(value, ModuleType):
        return value.__name__.partition(".")[0]
    return kinds.package_of(value)


def _is_shared(value: Any) -> bool:
    """Reports whether an object holds a library's settings, as os.environ and rcParams do."""
    kind = type(value)
    if value is sys.path or (kinds.package_of(kind), kind.__name__) == ("decimal", "Context"):
        return True
    package = kinds.package_of(kind)
    if package == "builtins" or not kinds.is_library(kind):
        return False
    return any(own is value for own in getattr(sys.modules.get(package), "__dict__", {}).values())


class Outline:
    def __init__(self, tree: ast.Module, code: names.Names, namespace: dict[str, Any]) -> None:
        self.names = code
        self._namespace = namespace
        self.calls = any(map(_is_call, _running(tree)))
        self.texts: list[str] = []
        self.deleted: set[str] = set()
        self.attributes: set[str] = set()
        self.imports_all = False
        # The packages that it gives a submodule, and those of the project that it calls for effect.
        self.changed_packages: set[str] = set()
        # The package behind each name that it imports.
        self.imported: dict[str, str] = {}
        nodes = list(ast.walk(tree))
        for node in nodes:
            self._note(node)
        self._sets = any(map(self._is_setting, _running(tree)))
        for definition in tree.body:
            if isinstance(definition, ast.FunctionDef):
                _configuring_functions.discard(definition.name)
                if any(map(self._is_setting, ast.walk(definition))):
                    _configuring_functions.add(definition.name)
        # What it binds, and the generator that it seeds, before any function of the user's can run.
        self.bound_first: set[str] = set()
        self.seeded_first = ""
        self._read_opening(tree)
        # What a generator that it makes may read later.
        lazy = (n for node in nodes if isinstance(node, ast.GeneratorExp) for n in ast.walk(node))
        self.lazy_reads = code.deferred | {n.id for n in lazy if isinstance(n, ast.Name)}
        if not self.calls:
            code.deferred = set()
        if self.imports_all and code.reads.isdisjoint(names.DYNAMIC):
            code.dynamic = False

    def _note(self, node: ast.AST) -> None:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            self.texts.append(node.value)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Del):
            self.deleted.add(node.id)
        elif isinstance(node, ast.Attribute):
            self.attributes.add(node.attr)
        elif isinstance(node, ast.Import):
            for alias in node.names:
                package = alias.name.partition(".")[0]
                self.imported[alias.asname or package] = package
                if package != alias.name and not alias.asname:
                    self.changed_packages.add(package)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                self.imported[alias.asname or alias.name] = (node.module or "").partition(".")[0]
                self.imports_all |= alias.name == "*"

    def _package(self, name: str) -> str:
        """Where a name was imported from, if it was."""
        if name in self.imported:
            return self.imported[name]
        value = self._namespace.get(name)
        return package_name(value) if is_import(value) else ""

    def _is_setting(self, node: ast.AST) -> bool:
        if isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
            roots = _dotted(node)[:1]
            return any(self._package(n) or _is_shared(self._namespace.get(n)) for n in roots)
        if not isinstance(node, ast.Expr) or not isinstance(node.value, ast.Call):
            return False
        call = node.value
        parts = _dotted(call)
        if parts[-1:] == ["run_line_magic"] and call.args:
            return getattr(call.args[0], "value", "") in SETTING_MAGICS
        if len(parts) == 2 and parts[1] in UPDATERS and _is_shared(self._namespace.get(parts[0])):
            return True
        if not parts or not self._package(parts[0]):
            return False
        module = self._namespace.get(parts[0])
        file = getattr(module, "__dict__", {}).get("__file__")
        if file and not is_installed(file):
            self.changed_packages.add(package_name(module))
        # ax.set_title() and its like belong to one picture.
        is_drawing = isinstance(getattr(call.func, "value", None), ast.Call) and len(parts) > 2
        return not is_drawing and bool(SETTER.search(".".join(parts)))

    def configures(self, reads: set[str]) -> bool:
        """Reports whether it changes how a library behaves from now on."""
        called = (reads | self.names.writes) & _configuring_functions
        return self._sets or self.calls and bool(called)

    def _read_opening(self, tree: ast.Module) -> None:
        has_called = False
        for statement in tree.body:
            nodes = list(_running(statement))
            if any(map(_is_call, nodes)):
                if not has_called:
                    self.seeded_first = self._generator_seeded_by(statement)
                has_called = True
                loaded = (n.id for n in nodes if isinstance(n, ast.Name) and not _is_store(n))
                has_function = any(isinstance(node, names.FUNCTIONS) for node in nodes)
                if has_function or not all(map(self._is_library, loaded)):
                    return
            if isinstance(statement, ast.Assign):
                self.bound_first.update(t.id for t in statement.targets if isinstance(t, ast.Name))
            elif isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
                self.bound_first.add(statement.name)
            elif isinstance(statement, (ast.Import, ast.ImportFrom)):
                self.bound_first.update(alias.asname or alias.name for alias in statement.names)

    def _is_library(self, name: str) -> bool:
        is_own = name in self._namespace or name in self.names.writes
        return bool(self._package(name)) or not is_own and hasattr(builtins, name)

    def _generator_seeded_by(self, statement: ast.stmt) -> str:
        if not isinstance(statement, ast.Expr) or not isinstance(statement.value, ast.Call):
            return ""
        parts = _dotted(statement.value)
        is_plain = sum(map(_is_call, ast.walk(statement))) == 1
        if parts[-1:] != ["seed"] or not is_plain:
            return ""
        return GENERATORS.get(self._package(parts[0]), "")


def _is_store(name: ast.Name) -> bool:
    return isinstance(name.ctx, ast.Store)
