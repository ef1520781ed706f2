"""Numbers IPython's In and Out as the transcript does, and keeps private cells out of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from .interpreter import ends_in_semicolon


class History:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._renumbers = False

    def renumber(self) -> None:
        """Lets numbers have gaps and come again. That would spoil a kernel of someone else's."""
        self._renumbers = True
        manager = self._shell.history_manager
        plain_store, plain_range = manager.store_inputs, manager._get_range_session

        def store_inputs(number: int, *args: Any, **kwargs: Any) -> None:
            self._forget(number)
            length = len(manager.input_hist_raw)
            plain_store(number, *args, **kwargs)
            if len(manager.input_hist_raw) == length:
                return  # IPython stores no `exit`
            for inputs in (manager.input_hist_parsed, manager.input_hist_raw):
                source = inputs.pop()
                inputs.extend([""] * (number + 1 - len(inputs)))
                inputs[number] = source

        def without_gaps(*args: Any, **kwargs: Any) -> Iterator[Any]:
            entries = plain_range(*args, **kwargs)
            return (entry for entry in entries if manager.input_hist_raw[entry[1]])

        manager.store_inputs = store_inputs
        manager._get_range_session = without_gaps

    def _forget(self, number: int) -> None:
        manager = self._shell.history_manager
        if number >= len(manager.input_hist_raw):
            return
        manager.input_hist_parsed[number] = manager.input_hist_raw[number] = ""
        for results in ("output_hist", "output_hist_reprs", "outputs", "exceptions"):
            getattr(manager, results, {}).pop(number, None)
        for name in (f"_{number}", f"_i{number}"):
            self._shell.user_ns.pop(name, None)
        manager.writeout_cache()
        row = (manager.session_number, number)
        with manager.db:
            for table in ("history", "output_history"):
                manager.db.execute(f"DELETE FROM {table} WHERE session = ? AND line = ?", row)

    @contextmanager
    def running(self, request: dict[str, Any]) -> Iterator[None]:
        """Surrounds an execute request. One from another front end runs as it always would."""
        cell = request.get("workbench")
        with ExitStack() as changes:
            if cell and self._renumbers:
                changes.enter_context(self._numbered(cell["number"], cell["forget"] or []))
            if cell:
                # IPython looks for a closing semicolon in the last input that it stored.
                hook = self._shell.displayhook
                quiet = _replaced(hook, "quiet", lambda: ends_in_semicolon(request["code"]))
                changes.enter_context(quiet)
            if cell and not request["store_history"]:
                changes.enter_context(self._unrecorded())
            yield

    @contextmanager
    def _numbered(self, number: int, stale: list[int]) -> Iterator[None]:
        for old in stale:
            self._forget(old)
        self._shell.execution_count = number or self._shell.execution_count
        try:
            yield
        finally:
            self._shell.execution_count = len(self._shell.history_manager.input_hist_raw)

    @contextmanager
    def _unrecorded(self) -> Iterator[None]:
        """IPython keeps the result of a cell even when it does not keep the source."""
        shell = self._shell
        with ExitStack() as changes:
            for owner, name, value in (
                (shell.displayhook, "update_user_ns", _ignore),
                (shell.displayhook, "log_output", _ignore),
                (shell.history_manager, "outputs", defaultdict(list)),
                (shell, "last_execution_result", None),
            ):
                changes.enter_context(_replaced(owner, name, value))
            yield


def _ignore(value: object) -> None:
    pass


@contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    before = getattr(owner, name, None)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)
