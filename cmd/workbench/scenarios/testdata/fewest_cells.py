"""Prints how many of a notebook's cells its last one truly needs, by leaving each out in turn."""

from __future__ import annotations

import contextlib
import io
import json
import os
import random
import sys
import tempfile


def result(cells: list[str]) -> str:
    """What the last cell prints, after all have run in an empty folder."""
    namespace = {"__name__": "__main__"}
    random.seed()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for cell in cells:
            printed = io.StringIO()
            with contextlib.redirect_stdout(printed), contextlib.suppress(Exception):
                exec(cell, namespace)
    return printed.getvalue()


def main() -> None:
    with open(sys.argv[1]) as file:
        cells = ["".join(cell["source"]) for cell in json.load(file)["cells"]]
    wanted, count = result(cells), 0
    while count != len(cells):
        count = len(cells)
        for place in reversed(range(count - 1)):
            fewer = cells[:place] + cells[place + 1 :]
            if result(fewer) == wanted:
                cells = fewer
    print(count)


main()
