"""The states of numpy's, pandas' and polars' objects. None of these is imported here first."""

from __future__ import annotations

import sys
import zlib
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import Any

from .states import SCALARS, State, same_items

CHUNK_BYTES = 1 << 18
SMALL_BYTES = 1 << 22
SAMPLED_CELLS = 200


def _plain(array: Any) -> Any:
    numpy = sys.modules["numpy"]
    return numpy.ndarray.view(array, numpy.ndarray)


def _chunks(array: Any, order: str = "K") -> Iterator[bytes]:
    """The content as bytes, so that NaN equals itself and objects compare by identity."""
    flat = _plain(array).ravel(order)
    step = CHUNK_BYTES // max(flat.itemsize, 1) + 1
    for start in range(0, flat.size, step):
        chunk = flat[start : start + step]
        # The strings of this kind lie outside the array.
        yield ascii(chunk.tolist()).encode() if flat.dtype.kind == "T" else chunk.tobytes()


def _same_content(a: Any, b: Any) -> bool:
    if a.shape != b.shape or a.dtype != b.dtype:
        return False
    if a.strides == b.strides and a.ctypes.data == b.ctypes.data:
        return True
    order = "K" if a.strides == b.strides else "C"
    return all(x == y for x, y in zip(_chunks(a, order), _chunks(b, order)))


def _checksum(array: Any) -> int:
    total = 0
    for chunk in _chunks(array):
        total = zlib.crc32(chunk, total)
    return total


def _objects_in(array: Any) -> Collection[Any]:
    """The cells of an array, unless a sample shows them to be strings and the like."""
    if array.dtype.kind != "O":
        return ()
    sample = _plain(array).flat[:: array.size // SAMPLED_CELLS + 1]
    return () if set(map(type, sample)) <= SCALARS else list(_plain(array).flat)


class Array(State):
    """A view leaves its content to the array that owns it, unless that is far larger."""

    def __init__(self, value: Any, restorable: bool) -> None:
        self.value = value
        self._layout = value.shape, value.dtype
        has_content = self._has_content(value)
        self.saved = _plain(value).copy("K") if has_content and restorable else None
        self._checksum = _checksum(value) if has_content and not restorable else None

    @staticmethod
    def _owner(value: Any) -> Any:
        base = value.base
        if not isinstance(base, sys.modules["numpy"].ndarray):
            return None
        return base if base.nbytes <= max(4 * value.nbytes, SMALL_BYTES) else None

    @classmethod
    def _has_content(cls, value: Any) -> bool:
        return value.flags.writeable and cls._owner(value) is None

    @classmethod
    def parts(cls, value: Any) -> Collection[Any]:
        if not value.flags.writeable:
            return ()
        owner = cls._owner(value)
        return _objects_in(value) if owner is None else (owner,)

    @classmethod
    def size(cls, value: Any) -> int:
        return int(value.nbytes) if cls._has_content(value) else 0

    def held(self) -> int:
        return 0 if self.saved is None else int(self.saved.nbytes)

    def holds(self) -> bool:
        if self._layout != (self.value.shape, self.value.dtype):
            return False
        if self.saved is not None:
            return _same_content(self.saved, self.value)
        return self._checksum is None or self._checksum == _checksum(self.value)

    def restore(self) -> None:
        shape, dtype = self._layout
        if self.value.dtype != dtype:
            self.value.dtype = dtype
        if self.value.shape != shape:
            self.value.shape = shape
        if self.saved is not None:
            _plain(self.value)[...] = self.saved


class Record(State):
    """One element of a structured array, which is a view of it."""

    @classmethod
    def parts(cls, value: Any) -> Collection[Any]:
        return (value.base,)


def overlap(some: list[Any], others: list[Any]) -> bool:
    """Reports whether one of some arrays may share memory with one of the others."""
    pairs = ((_plain(a), _plain(b)) for a in some for b in others)
    return any(sys.modules["numpy"].may_share_memory(a, b) for a, b in pairs)


class Tensor(State):
    """One of torch's in main memory, which numpy can see."""

    def __init__(self, value: Any, restorable: bool) -> None:
        self.value = value
        self.saved = Array(value.detach().numpy(), restorable)

    @classmethod
    def size(cls, value: Any) -> int:
        return int(value.detach().numpy().nbytes)

    def held(self) -> int:
        return int(self.saved.held())

    def holds(self) -> bool:
        return bool(self.saved.holds())

    def restore(self) -> None:
        self.saved.restore()


def _copies_on_write() -> bool:
    pandas = sys.modules["pandas"]
    if int(pandas.__version__.partition(".")[0]) >= 3:
        return True
    return getattr(pandas.options.mode, "copy_on_write", False) is True


def _storage(values: Any) -> list[Any]:
    """The numpy or Arrow arrays behind one of pandas' arrays."""
    inner = ("_pa_array", "_ndarray", "_data", "_mask")
    return [getattr(values, name) for name in inner if hasattr(values, name)] or [values]


def _same_values(a: Any, b: Any) -> bool:
    ndarray = sys.modules["numpy"].ndarray
    if a is b:
        return True
    if type(a) is not type(b) or a.dtype != b.dtype:
        return False
    return all(
        x is y or (_same_content(x, y) if isinstance(x, ndarray) else x.equals(y))
        for x, y in zip(_storage(a), _storage(b))
    )


class Pandas(State):
    """A frame or a series, as a shallow copy of its manager, which runs no code of a subclass.

    Where pandas copies on write, that is all. Elsewhere its arrays are parts, and are copied.
    """

    def __init__(self, value: Any, restorable: bool) -> None:
        self.value = value
        self.saved = value._mgr.copy(deep=False)
        self._labels = self._labels_of(value)
        self._attrs = dict(value.attrs)

    @staticmethod
    def _labels_of(value: Any) -> list[list[Any]]:
        return [[value.name if value.ndim == 1 else None], *(list(a.names) for a in value.axes)]

    @classmethod
    def parts(cls, value: Any) -> Collection[Any]:
        parts = [block.values for block in value._mgr.blocks]
        if _copies_on_write():
            ndarray = sys.modules["numpy"].ndarray
            parts = [cell for a in parts if isinstance(a, ndarray) for cell in _objects_in(a)]
        return [*parts, *value.attrs.values()]

    @staticmethod
    def storage(value: Any) -> list[Any]:
        """The arrays of its columns and labels, for code that writes to them behind its back."""
        labels = (vars(axis).get("_data") for axis in value.axes)
        return [*(block.values for block in value._mgr.blocks), *labels]

    @classmethod
    def size(cls, value: Any) -> int:
        return sum(block.values.nbytes for block in value._mgr.blocks) if _copies_on_write() else 0

    def _lost_columns(self) -> Iterator[Any]:
        """The saved columns that the value no longer has in their place."""
        old, new = self.saved.blocks, self.value._mgr.blocks
        if len(old) == len(new) and all(map(_same_block, old, new)):
            return
        if self.value.ndim == 1:
            yield old[0].values
            return
        for place in range(self.saved.shape[0]):
            column = self.saved.iget_values(place)
            is_there = place < self.value.shape[1]
            if not is_there or not _same_values(column, self.value._mgr.iget_values(place)):
                yield column

    def held(self) -> int:
        return sum(column.nbytes for column in self._lost_columns())

    def holds(self) -> bool:
        value, saved = self.value, self.saved
        return (
            value._mgr.shape == saved.shape
            and all(map(same_items, self._labels, self._labels_of(value)))
            and same_items(self._attrs, value.attrs)
            and same_items(self._attrs.values(), value.attrs.values())
            and all(a.is_(b) or a.identical(b) for a, b in zip(value._mgr.axes, saved.axes))
            and next(self._lost_columns(), None) is None
        )

    def restore(self) -> None:
        value = self.value
        value._mgr = self.saved.copy(deep=False)
        vars(value).get("_item_cache", {}).clear()
        value.attrs = self._attrs
        (name,), *axes = self._labels
        if value.ndim == 1:
            value.name = name
        for axis, names in zip(value.axes, axes):
            axis.names = names
            axis._reset_cache()


def borrows(frame: Any, variables: Iterable[Any]) -> bool:
    """Reports whether writes to a frame reach an array among variables, which a copy would stop."""
    ndarray = sys.modules["numpy"].ndarray
    lenders = [value for value in variables if type(value) is ndarray and value.flags.writeable]
    own = [block.values for block in frame._mgr.blocks if type(block.values) is ndarray]
    return _copies_on_write() and overlap(own, lenders)


def _same_block(a: Any, b: Any) -> bool:
    same_places = _same_content(a.mgr_locs.as_array, b.mgr_locs.as_array)
    return same_places and _same_values(a.values, b.values)


class PandasIndex(State):
    """Only its names can change."""

    @staticmethod
    def read(value: Any) -> Any:
        return tuple(value.names)

    def restore(self) -> None:
        self.value.names = self.saved


class PandasArray(State):
    """One of pandas' arrays that is a numpy array underneath."""

    @classmethod
    def parts(cls, value: Any) -> Collection[Any]:
        return (value._ndarray,)


class Polars(State):
    """A frame or a series, as a clone, which shares its memory until either is written to."""

    def __init__(self, value: Any, restorable: bool) -> None:
        self.value = value
        self.saved = value.clone()

    @classmethod
    def size(cls, value: Any) -> int:
        return int(value.estimated_size())

    @staticmethod
    def _columns(value: Any) -> list[Any]:
        return list(value.get_columns()) if hasattr(value, "get_columns") else [value]

    def _lost_columns(self) -> Iterator[Any]:
        now = {column.name: column for column in self._columns(self.value)}
        for column in self._columns(self.saved):
            if column.name not in now or not _same_series(column, now[column.name]):
                yield column

    def held(self) -> int:
        return sum(column.estimated_size() for column in self._lost_columns())

    def holds(self) -> bool:
        names = [[column.name for column in self._columns(v)] for v in (self.saved, self.value)]
        return names[0] == names[1] and next(self._lost_columns(), None) is None

    def restore(self) -> None:
        vars(self.value).update(vars(self.saved.clone()))


def _same_series(a: Any, b: Any) -> bool:
    if a.dtype != b.dtype or a.chunk_lengths() != b.chunk_lengths():
        return bool(a.dtype == b.dtype and len(a) == len(b) and a.equals(b))
    if a.dtype == sys.modules["polars"].Object:
        return same_items(a.to_list(), b.to_list())
    # A write to shared memory moves the column, so one that has not moved need not be read.
    exports = hasattr(a, "__arrow_c_stream__") and not a.dtype.is_nested()
    if exports and a.null_count() == b.null_count() and _address(a) == _address(b):
        return True
    return bool(a.equals(b))


def _address(series: Any) -> tuple[int, ...]:
    """Where the values of a column begin, by Arrow's C stream interface."""
    import ctypes

    capsule = series.slice(0, 1).to_physical().__arrow_c_stream__()
    stream = _capsule_pointer()(capsule, b"arrow_array_stream")
    words = ctypes.POINTER(ctypes.c_int64)
    get_next = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
    array = (ctypes.c_int64 * 10)()
    get_next(ctypes.cast(stream, words)[1])(stream, array)
    _, _, offset, buffer_count, _, buffers, _, _, release, _ = array
    if not release:
        return ()
    address = ctypes.cast(buffers, words)[1] if buffer_count > 1 else 0
    ctypes.CFUNCTYPE(None, ctypes.c_void_p)(release)(array)
    return address, offset


@cache
def _capsule_pointer() -> Any:
    import ctypes

    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return signature(("PyCapsule_GetPointer", ctypes.pythonapi))
