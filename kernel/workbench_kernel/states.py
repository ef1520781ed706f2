"""The state of one object, without that of the objects in it, and putting that back in place.

Objects keep their identity, so aliases and cycles survive. No method of the user's is called.
"""

from __future__ import annotations

import gc
import sys
from collections import OrderedDict, deque
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from operator import is_
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import Any

ABSENT: Any = object()
SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes})
POINTER = 8


def same(a: object, b: object) -> bool:
    return a is b or type(a) is type(b) and type(a) in SCALARS and a == b


def same_items(a: Collection[Any], b: Collection[Any]) -> bool:
    return len(a) == len(b) and (all(map(is_, a, b)) or all(map(same, a, b)))


class State:
    """By default, that of an object which cannot change, though its parts may."""

    def __init__(self, value: Any, restorable: bool) -> None:
        """Unless it must be restorable, it need only tell whether the value has changed."""
        self.value = value
        self.saved = self.read(value)

    @staticmethod
    def read(value: Any) -> Any:
        return ()

    @classmethod
    def parts(cls, value: Any) -> Collection[Any]:
        parts: Collection[Any] = cls.read(value)
        return parts

    @classmethod
    def width(cls, value: Any) -> int:
        """About how many parts there are, without listing them."""
        return 0

    @classmethod
    def size(cls, value: Any) -> int:
        """About how many bytes the value takes, without its parts."""
        return POINTER * (8 + cls.width(value))

    def held(self) -> int:
        """About how many bytes this takes, now that the value has changed."""
        return POINTER * (8 + len(self.saved))

    def holds(self) -> bool:
        return same_items(self.saved, self.read(self.value))

    def restore(self) -> None:
        pass


def _base(value: object, *bases: type) -> Any:
    return next(base for base in bases if issubclass(type(value), base))


class Items(State):
    @staticmethod
    def read(value: Any) -> Any:
        if type(value) in (list, tuple):
            return tuple(value)
        return tuple(_base(value, list, tuple, deque, set, frozenset).__iter__(value))

    @classmethod
    def width(cls, value: Any) -> int:
        if type(value) in (list, tuple):
            return len(value)
        return int(_base(value, list, tuple, deque, set, frozenset).__len__(value))


class Sequence(Items):
    def restore(self) -> None:
        base = _base(self.value, list, deque)
        base.clear(self.value)
        base.extend(self.value, self.saved)


class Members(Items):
    def holds(self) -> bool:
        return set(map(id, self.saved)) == set(map(id, self.read(self.value)))

    def restore(self) -> None:
        set.clear(self.value)
        set.update(self.value, self.saved)


class Mapping(State):
    """Saved as the keys, and then the values."""

    @staticmethod
    def read(value: Any) -> Any:
        base: Any = OrderedDict if issubclass(type(value), OrderedDict) else dict
        return (*base.keys(value), *base.values(value))

    @classmethod
    def width(cls, value: Any) -> int:
        return 2 * dict.__len__(value)

    def restore(self) -> None:
        base = _base(self.value, OrderedDict, dict)
        base.clear(self.value)
        for key, item in zip(self.saved, self.saved[len(self.saved) // 2 :]):
            base.__setitem__(self.value, key, item)


class Buffer(State):
    """A bytearray, or an array of the standard library."""

    @staticmethod
    def read(value: Any) -> Any:
        return value[:]

    @classmethod
    def parts(cls, value: Any) -> Collection[Any]:
        return ()

    @classmethod
    def size(cls, value: Any) -> int:
        return sys.getsizeof(value)

    def held(self) -> int:
        return self.size(self.saved)

    def holds(self) -> bool:
        return bytes(self.saved) == bytes(self.value)

    def restore(self) -> None:
        self.value[:] = self.saved


class Attributes(State):
    """An object's __dict__ and slots. The keys of slots are their descriptors."""

    @staticmethod
    def read(value: Any) -> Any:
        found: dict[Any, Any] = dict(_dictionary(value))
        for slot in _slots(type(value)):
            with suppress(AttributeError):
                found[slot] = slot.__get__(value)
        return found

    @classmethod
    def parts(cls, value: Any) -> Collection[Any]:
        return (*cls.read(value).values(), type(value))

    def holds(self) -> bool:
        now = self.read(self.value)
        return all(
            same(self.saved.get(key, ABSENT), now.get(key, ABSENT)) or self._is_cache(key)
            for key in {*self.saved, *now}
        )

    def _is_cache(self, key: object) -> bool:
        """Reports whether merely reading the object may have added an attribute."""
        if key in self.saved or not isinstance(key, str):
            return False
        declared = (vars(base).get(key) for base in type(self.value).__mro__)
        return key == "_cache" or any(type(found) is cached_property for found in declared)

    def restore(self) -> None:
        own = _dictionary(self.value)
        own.clear()
        own.update(item for item in self.saved.items() if isinstance(item[0], str))
        for slot in _slots(type(self.value)):
            if slot in self.saved:
                slot.__set__(self.value, self.saved[slot])
            else:
                with suppress(AttributeError):
                    slot.__delete__(self.value)


def _dictionary(value: object) -> dict[str, Any]:
    try:
        found: dict[str, Any] = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return {}
    return found


def _slots(kind: type) -> list[Any]:
    slotted = (vars(base) for base in kind.__mro__ if "__slots__" in vars(base))
    return [slot for own in slotted for slot in own.values() if type(slot) is MemberDescriptorType]


class Class(Attributes):
    """One that the user defined. Python itself adds names with underscores as it is used."""

    @staticmethod
    def read(value: Any) -> Any:
        own = vars(value).items()
        return {key: item for key, item in own if not key.startswith("__") or callable(item)}

    @classmethod
    def parts(cls, value: Any) -> Collection[Any]:
        return (*cls.read(value).values(), *value.__bases__)

    def restore(self) -> None:
        now = self.read(self.value)
        for key in now.keys() - self.saved.keys():
            type.__delattr__(self.value, key)
        for key, item in self.saved.items():
            if now.get(key, ABSENT) is not item:
                type.__setattr__(self.value, key, item)


class Module(Attributes):
    """One of the project's. What it has imported stays, and only its data is looked into."""

    @staticmethod
    def read(value: Any) -> Any:
        own = _dictionary(value).items()
        return {k: v for k, v in own if k[:2] != "__" and not issubclass(type(v), ModuleType)}

    @classmethod
    def parts(cls, value: Any) -> Collection[Any]:
        own = (item for key, item in _dictionary(value).items() if key[:2] != "__")
        return [item for item in own if not issubclass(type(item), (type, FunctionType))]

    def restore(self) -> None:
        own = _dictionary(self.value)
        for key in self.read(self.value).keys() - self.saved.keys():
            del own[key]
        own.update(self.saved)


class View(State):
    """The keys, values or items of a dict."""

    @classmethod
    def parts(cls, value: Any) -> Collection[Any]:
        return gc.get_referents(value)


class Cell(State):
    """A variable of a closure."""

    @staticmethod
    def read(value: Any) -> Any:
        try:
            return (value.cell_contents,)
        except ValueError:
            return ()

    def restore(self) -> None:
        if self.saved:
            self.value.cell_contents = self.saved[0]
        else:
            del self.value.cell_contents


class Wrapper(State):
    """A method, a property or another of Python's own holders of functions."""

    @classmethod
    def parts(cls, value: Any) -> Collection[Any]:
        held = ("__self__", "__func__", "__wrapped__", "fget", "fset", "func", "args", "keywords")
        return [getattr(value, name, None) for name in held]


class Random(State):
    """A generator of random numbers: Python's, or either of numpy's."""

    @staticmethod
    def read(value: Any) -> Any:
        if hasattr(value, "bit_generator"):
            return value.bit_generator.state
        return value.get_state(legacy=False) if hasattr(value, "get_state") else value.getstate()

    @classmethod
    def parts(cls, value: Any) -> Collection[Any]:
        return ()

    def holds(self) -> bool:
        return bool(_plain(self.saved) == _plain(self.read(self.value)))

    def restore(self) -> None:
        if hasattr(self.value, "bit_generator"):
            self.value.bit_generator.state = self.saved
        elif hasattr(self.value, "set_state"):
            self.value.set_state(self.saved)
        else:
            self.value.setstate(self.saved)


def _plain(state: Any) -> Any:
    if isinstance(state, dict):
        return {key: _plain(item) for key, item in state.items()}
    return state.tolist() if hasattr(state, "tolist") else state
