"""Runs cells in IPython. Its types are not checked here: it need not be installed."""

from __future__ import annotations

import os
import sys
from typing import Any

from IPython.core.application import BaseIPythonApplication
from IPython.core.completer import provisionalcompleter, rectify_completions
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.shellapp import InteractiveShellApp
from IPython.utils.tokenutil import token_at_cursor

from .history import History
from .interpreter import DefaultBackend, error_content
from .output import Output
from .setup import fit
from .wire import Json


class Results(DisplayHook):
    def write_output_prompt(self) -> None:
        """The transcript has its own numbers."""

    def write_format_data(self, format_dict: Json, md_dict: Json | None = None) -> None:
        self.shell.output.show("execute_result", format_dict, md_dict)


class Displays(DisplayPublisher):
    def publish(self, data: Json, metadata: Json | None = None, *_: Any, **options: Any) -> None:
        kind = "update_display_data" if options.get("update") else "display_data"
        self.shell.output.show(kind, data, metadata, options.get("transient"))

    def clear_output(self, wait: bool = False) -> None:
        self.shell.output.publish("clear_output", {"wait": wait})


class Shell(InteractiveShell):
    output: Output

    def init_virtualenv(self) -> None:
        """The interpreter was chosen already: another environment's packages must not mix in."""

    def init_environment(self) -> None:
        os.environ.update(PAGER="cat", GIT_PAGER="cat")  # nobody could press a pager's keys

    def enable_gui(self, gui: str | None = None) -> None:
        if gui not in (None, "inline"):
            raise UsageError(f"the built-in kernel runs no {gui} event loop: install ipykernel")

    def ask_exit(self) -> None:
        self.payload_manager.write_payload({"source": "ask_exit"})

    def set_next_input(self, text: str, replace: bool = False) -> None:
        self.payload_manager.write_payload({"source": "set_next_input", "text": text})

    def _showtraceback(self, etype: type, evalue: BaseException, stb: list[str]) -> None:
        self.output.publish("error", error_content(evalue, stb))


class Application(BaseIPythonApplication, InteractiveShellApp):
    """Reads the user's IPython configuration, extensions and startup files."""

    def init_crash_handler(self) -> None:
        """workbench reports a crash."""

    def start_shell(self) -> None:
        self.initialize([])
        self.config.HistoryManager.hist_file = ":memory:"
        self.config.IPCompleter.setdefault("use_jedi", False)  # its first answer takes seconds
        self.config.InteractiveShell.setdefault("colors", "neutral")
        self.shell = Shell.instance(
            parent=self,
            profile_dir=self.profile_dir,
            ipython_dir=self.ipython_dir,
            displayhook_class=Results,
            display_pub_class=Displays,
        )
        self.shell.set_hook("show_in_pager", _page)
        fit(self.shell)
        self.init_extensions()
        self.init_code()


def _page(shell: Shell, data: Json | str, **_: Any) -> None:
    bundle = data if isinstance(data, dict) else {"text/plain": data}
    shell.payload_manager.write_payload({"source": "page", "data": bundle}, single=False)


class Hosted:
    def __init__(self, output: Output) -> None:
        Shell.output = output
        sys.meta_path.insert(0, DefaultBackend("matplotlib_inline.backend_inline"))
        application = Application.instance()
        application.start_shell()
        self._shell = application.shell
        self.namespace: dict[str, Any] = self._shell.user_ns
        self._history = History(self._shell)
        self._history.renumber()

    def run(self, request: Json) -> tuple[BaseException | None, list[Json]]:
        self._shell.payload_manager.clear_payload()
        with self._history.running(request):
            result = self._shell.run_cell(request["code"], store_history=request["store_history"])
        error = (
            result.error_in_exec if result.error_before_exec is None else result.error_before_exec
        )
        return error, self._shell.payload_manager.read_payload()

    def complete(self, code: str, cursor: int) -> tuple[int, int, list[tuple[str, str]]]:
        with provisionalcompleter():
            found = list(rectify_completions(code, self._shell.Completer.completions(code, cursor)))
        if not found:
            return cursor, cursor, []
        return found[0].start, found[0].end, [(match.text, match.type or "") for match in found]

    def inspect(self, code: str, cursor: int) -> str:
        try:
            return str(self._shell.object_inspect_mime(token_at_cursor(code, cursor))["text/plain"])
        except KeyError:
            return ""

    def is_complete(self, code: str) -> tuple[str, int]:
        status, indent = self._shell.input_transformer_manager.check_complete(code)
        return status, indent or 0
