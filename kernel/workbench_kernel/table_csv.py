"""Reads CSV with the standard library: its dialect, its first rows, or all of it."""

from __future__ import annotations

import codecs
import csv
import gzip
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, zip_longest
from typing import IO, Any

from .table import Column, Refusal, quoted
from .table_records import Records, item_code

SAMPLE_BYTES = 1 << 16
BATCH = 1000
# A leading zero marks a code, and a plus a telephone number. Both are text.
NUMBERS = re.compile(r"(?:(?:-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?)?\t)*", re.ASCII)
CODE = re.compile(r"(0|\+\d{6})\d+$")


class Dialect:
    """How a file is written, as far as its start shows."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._open: Any = gzip.open if path.lower().endswith(".gz") else open
        with self._open(path, "rb") as file:
            start = file.read(SAMPLE_BYTES)
        self.encoding = _encoding(start)
        text = start.decode(self.encoding, "ignore")
        if "\0" in text or not text.strip():
            raise Refusal(f"{path} is {'not text' if text.strip() else 'empty'}")
        heading = re.sub(r'"[^"]*"', "", text.lstrip("\r\n")).splitlines()[0]
        self.delimiter = max(",\t;|", key=heading.count)
        with self.lines() as lines:
            self.names, *rows = islice(filter(None, self.parse(lines)), BATCH)
        columns = zip(self.names, zip_longest(*rows, fillvalue=""))
        self.codes = [name for name, values in columns if any(map(CODE.match, values))]
        # The libraries disagree about these: they skip rows, or take a column for the index.
        self.is_ragged = any(len(row) != len(self.names) for row in rows)
        self.has_blank_lines = len(self.names) > 1 and bool(re.search(r"(^|\n)\r?\n", text))

    @contextmanager
    def lines(self) -> Iterator[IO[str]]:
        limit = csv.field_size_limit(1 << 30)
        try:
            with self._open(
                self.path, "rt", encoding=self.encoding, errors="replace", newline=""
            ) as file:
                yield file
        finally:
            csv.field_size_limit(limit)

    def parse(self, lines: Any) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.delimiter)

    def code(self) -> str:
        opener = "open" if self._open is open else "gzip.open"
        file = f'{opener}({quoted(self.path)}, "rt", encoding="{self.encoding}", newline="")'
        return f"[row for row in csv.reader({file}, delimiter={quoted(self.delimiter)}) if row][1:]"


def _encoding(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    try:
        codecs.getincrementaldecoder("utf-8")().decode(start)
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8-sig"


class Packed(Sequence[Any]):
    """Rows that are kept as one string each, which takes a fraction of the memory of a list."""

    SEPARATOR = "\ud800"  # which no decoded text holds

    def __init__(self) -> None:
        self._rows: list[bytes] = []

    def add(self, rows: list[list[str]]) -> None:
        self._rows += (self.SEPARATOR.join(row).encode(errors="surrogatepass") for row in rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, at: Any) -> Any:
        return self._rows[at].decode(errors="surrogatepass").split(self.SEPARATOR)


class Csv(Records):
    """Shows each cell as the file has it, and sorts a column of numbers by value."""

    modules = {"csv": "csv"}
    null = ""

    def __init__(self, dialect: Dialect, most_rows: int | None = None) -> None:
        rows = Packed()
        lengths = {len(dialect.names)}
        numeric = dict.fromkeys(range(len(dialect.names)), "int")  # a float would round a long id
        with dialect.lines() as lines:
            records = islice(islice(filter(None, dialect.parse(lines)), 1, None), most_rows)
            while batch := list(islice(records, BATCH)):
                rows.add(batch)
                lengths.update(map(len, batch))
                for at, values in enumerate(zip_longest(*batch, fillvalue="")):
                    text = "\t".join(values) + "\t" if at in numeric else ""
                    if not NUMBERS.fullmatch(text) or text.count("\t") > len(values):
                        del numeric[at]
                    elif any(mark in text for mark in ".eE"):
                        numeric[at] = "float"
        names = dialect.names + [""] * (max(lengths) - len(dialect.names))
        cells = [item_code(at, min(lengths)) for at in range(len(names))]
        codes = [
            f"({numeric[at]}({cell}) if {cell} else None)" if at in numeric else f"({cell} or None)"
            for at, cell in enumerate(cells)
        ]
        super().__init__(rows, list(zip(names, codes)))
        self._readers = [self._function(f"{cell} or None") for cell in cells]
        kinds = ["number" if at in numeric else "text" for at in range(len(names))]
        self.columns = [Column([name], kind, kind) for name, kind in zip(names, kinds)]
        self._found_types = {at: {float if at in numeric else str} for at in range(len(names))}
