"""Says of each type how its objects are saved, or why they cannot be."""

from __future__ import annotations

import os
import sys
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

from . import PACKAGE, arrays, states

HEAP_TYPE, IMMUTABLE_TYPE = 1 << 9, 1 << 8

# By package and name, for a type or any of its bases.
STATES: dict[str, tuple[type[states.State], ...]] = {
    "builtins.list": (states.Sequence,),
    "collections.deque": (states.Sequence,),
    "builtins.tuple": (states.Items,),
    "builtins.frozenset": (states.Items,),
    "builtins.set": (states.Members,),
    "builtins.dict": (states.Mapping,),
    "builtins.bytearray": (states.Buffer,),
    "array.array": (states.Buffer,),
    "builtins.cell": (states.Cell,),
    "types.SimpleNamespace": (states.Attributes,),
    "builtins.method": (states.Wrapper,),
    "builtins.builtin_function_or_method": (states.Wrapper,),
    "builtins.staticmethod": (states.Wrapper,),
    "builtins.classmethod": (states.Wrapper,),
    "builtins.property": (states.Wrapper,),
    "functools.partial": (states.Wrapper,),
    "functools._lru_cache_wrapper": (states.Wrapper,),
    "numpy.ndarray": (arrays.Array,),
}
# These have attributes too, which are the library's own business.
WHOLE_STATES: dict[str, tuple[type[states.State], ...]] = {
    "random.SystemRandom": (),
    "random.Random": (states.Random,),
    "numpy.Generator": (states.Random,),
    "numpy.RandomState": (states.Random,),
    "pandas.NDFrame": (arrays.Pandas,),
    "numpy.void": (arrays.Record,),
    "pandas.Index": (arrays.PandasIndex,),
    "pandas.NDArrayBacked": (arrays.PandasArray,),
    "pandas.ExtensionArray": (states.Attributes,),
    "polars.DataFrame": (arrays.Polars,),
    "polars.Series": (arrays.Polars,),
    "sympy.MutableRepMatrix": (states.Attributes,),
    "sympy.DomainMatrix": (states.Attributes,),
    "torch.Tensor": (arrays.Tensor,),
    "builtins.ellipsis": (),
    "builtins.NotImplementedType": (),
    "builtins.slice": (),
    "builtins.module": (),
    "builtins.BaseException": (),
    "builtins.dict_keys": (states.View,),
    "builtins.dict_values": (states.View,),
    "builtins.dict_items": (states.View,),
    "builtins.mappingproxy": (),
    "enum.Enum": (),
    "datetime.tzinfo": (),
}
# The other objects of these are values, or belong to the process and not to a variable.
FIXED_PACKAGES = frozenset(
    {"pandas", "polars", "pyarrow", "numpy", "jax", "jaxlib", "sympy", "pathlib", "re", "typing"}
    | {"logging", "weakref", "_thread", "_abc", "IPython", "ipykernel", "traitlets", PACKAGE}
)
RUNNING_PACKAGES = frozenset(
    {"threading", "queue", "asyncio", "_asyncio", "concurrent", "multiprocessing", "subprocess"}
)
ON_GPU = "it is on a GPU"
OPEN_FILE = "it is an open file"
CONNECTION = "it is a connection"


class Kind(NamedTuple):
    states: tuple[type[states.State], ...] = ()
    # Why its objects cannot be saved.
    gap: str = ""
    # Whether the gap is only that native code holds the state, with no tie to the world.
    is_native: bool = False
    # Whether it is a library's, with attributes that only make sense together.
    is_library: bool = False


def package_of(thing: Any) -> str:
    return str(getattr(thing, "__module__", "")).partition(".")[0]


def is_library(thing: Any) -> bool:
    """Reports whether a class or a function is installed, and not from a cell or the project."""
    package = package_of(thing)
    return package != "__main__" and not is_of_project(sys.modules.get(package))


def is_of_project(module: Any) -> bool:
    """Reports whether a module is from a file of the user's, and not installed."""
    # Asking a lazy module for an attribute would load it.
    own = (
        object.__getattribute__(module, "__dict__") if issubclass(type(module), ModuleType) else {}
    )
    file = own.get("__file__")
    if own.get("__name__") == "__main__" or type(file) is not str:
        return False
    if "-packages" in file or file.startswith(os.path.dirname(os.__file__)):
        return False
    # Outside the usual places, a package that was installed has its record beside it.
    return not _has_record(os.path.dirname(os.path.dirname(file)))


@cache
def _has_record(folder: str) -> bool:
    try:
        return any(name.endswith(".dist-info") for name in os.listdir(folder))
    except OSError:
        return False


def _is_native(base: type) -> bool:
    if not base.__flags__ & HEAP_TYPE or base.__flags__ & IMMUTABLE_TYPE:
        return base is not object
    return type(vars(base).get("__new__")) is type(len)


def kind_of(kind: type) -> Kind:
    bases = kind.__mro__
    names = [f"{package_of(base)}.{base.__name__}" for base in bases]
    for name in names:
        if name in WHOLE_STATES:
            return Kind(WHOLE_STATES[name])
    if "numpy.memmap" in names:
        return Kind(gap="it is mapped from a file")
    own = (states.Attributes,) if not _is_native(kind) else ()
    for name in names:
        if name in STATES:
            return Kind(STATES[name] + (own if kind.__dictoffset__ else ()))
    if gap := _tie_to_the_world([base for base in bases if is_library(base)]):
        return Kind(gap=gap)
    if package_of(kind) in FIXED_PACKAGES or kind is object:
        return Kind()
    native = [base for base in bases if _is_native(base)]
    if not native or native[0].__name__ == "Generic":
        return Kind(own, is_library=is_library(kind))
    if vars(native[0]).get("__hash__") or "__get__" in vars(native[0]):
        return Kind(own)  # a value, such as a date, or a descriptor
    return Kind(gap=f"a {kind.__name__} cannot be copied", is_native=True)


def _tie_to_the_world(bases: list[type]) -> str:
    packages = set(map(package_of, bases))
    methods = {name for base in bases for name in vars(base)}
    if "__cuda_array_interface__" in methods and "jaxlib" not in packages:
        return ON_GPU
    if "matplotlib" in packages and "draw" in methods:
        return "it is drawn by matplotlib"
    if "PIL" in packages and "close" in methods:
        return "it is an image of Pillow's"
    if "readable" in methods:
        return OPEN_FILE
    if "__next__" in methods and "execute" not in methods or "__anext__" in methods:
        return "it is an iterator"
    if packages & RUNNING_PACKAGES:
        return "it belongs to running work"
    if methods & {"close", "dispose"} and packages.isdisjoint({"xarray", "IPython"}):
        return CONNECTION
    return ""


def shape_of(value: Any, kind: Kind) -> str:
    """The dimensions or the length, for the types of which asking is known to be harmless."""
    for state in kind.states[:1]:
        if state in (arrays.Array, arrays.Tensor, arrays.Pandas, arrays.Polars):
            return "×".join(f"{length:,}" for length in value.shape)
        if issubclass(state, (states.Items, states.Mapping)):
            return f"{state.width(value) // (2 if state is states.Mapping else 1):,}"
    return ""
