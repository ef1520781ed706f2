"""%workbench and %%ask. They only leave requests in the cell's reply, and workbench judges them."""

from __future__ import annotations

from typing import Any


def register(shell: Any) -> None:
    def request(source: str, text: str) -> None:
        shell.payload_manager.write_payload({"source": source, "text": text}, single=False)

    def workbench(line: str) -> None:
        """Runs a slash command when the cell has ended, as in %workbench save notes.md"""
        request("workbench_command", line or "help")

    def ask(line: str, cell: str) -> None:
        """Sends the cell's text to the model."""
        request("workbench_prompt", f"{line}\n{cell}".strip())

    shell.register_magic_function(workbench)
    shell.register_magic_function(ask, magic_kind="cell")
