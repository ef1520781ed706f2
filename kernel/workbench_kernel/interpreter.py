"""What the two interpreters, IPython and bare Python, have in common."""

from __future__ import annotations

import sys
from types import TracebackType
from typing import Any, Protocol

from . import FILE_PREFIX
from .wire import Json


class Interpreter(Protocol):
    namespace: dict[str, Any]

    def run(self, request: Json) -> tuple[BaseException | None, list[Json]]:
        """Runs a cell and shows its result or traceback. Returns its error and its payloads."""

    def complete(self, code: str, cursor: int) -> tuple[int, int, list[tuple[str, str]]]:
        """Returns the range to replace, and each match with its type."""

    def inspect(self, code: str, cursor: int) -> str: ...

    def is_complete(self, code: str) -> tuple[str, int]:
        """Returns Jupyter's status, and how far to indent the next line."""


def ends_in_semicolon(code: str) -> bool:
    """Reports whether the cell asks for its result not to be shown."""
    if ";" not in code:
        return False
    import io
    import tokenize

    layout = (tokenize.COMMENT, tokenize.NL, tokenize.NEWLINE, tokenize.DEDENT, tokenize.ENDMARKER)
    try:
        tokens = list(tokenize.generate_tokens(io.StringIO(code).readline))
    except (tokenize.TokenError, SyntaxError):  # a magic need not be Python
        return code.rstrip().endswith(";")
    return [token.string for token in tokens if token.type not in layout][-1:] == [";"]


def error_content(error: BaseException, traceback: list[str]) -> Json:
    try:
        message = str(error)
    except Exception:
        message = "<unprintable>"
    return {"ename": type(error).__name__, "evalue": message, "traceback": traceback}


def without_kernel_frames(traceback: TracebackType | None) -> TracebackType | None:
    frames = []
    while traceback:
        if not traceback.tb_frame.f_code.co_filename.startswith(FILE_PREFIX):
            frames.append(traceback)
        traceback = traceback.tb_next
    for frame in reversed(frames):
        frame.tb_next, traceback = traceback, frame
    return traceback


class DefaultBackend:
    """Chooses matplotlib's backend as pyplot is imported, unless the user has.

    MPLBACKEND would do the same, and then break each child process that cannot import it.
    """

    def __init__(self, module: str) -> None:
        self._module = module

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "matplotlib.pyplot":
            settings = sys.modules["matplotlib"].rcParams
            if not isinstance(dict.get(settings, "backend"), str):
                settings["backend"] = f"module://{self._module}"
