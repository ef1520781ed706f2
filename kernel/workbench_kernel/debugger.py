"""Completes names at pdb's prompt, while the kernel's own thread is held there."""

from __future__ import annotations

import json
import sys
from typing import Any

# An answer that starts so is no input: the front end asks what may follow the rest of it.
ASKS_FOR_COMPLETIONS = "\0complete "
PROMPTS = ("(Pdb) ", "ipdb> ")


def completing(ask: Any) -> Any:
    """Wraps a function like input(). The completions go back as the next prompt."""

    def ask_until_answered(prompt: object = "") -> str:
        __tracebackhide__ = True
        answer: str = ask(prompt)
        while answer.startswith(ASKS_FOR_COMPLETIONS) and prompt in PROMPTS:
            found = _complete(answer[len(ASKS_FOR_COMPLETIONS) :])
            answer = ask(ASKS_FOR_COMPLETIONS + json.dumps(found))
        return answer

    return ask_until_answered


def _complete(before: str) -> dict[str, Any]:
    from . import assist

    namespace: dict[str, Any] = {}
    frame: Any = sys._getframe()
    while frame and not hasattr(frame.f_locals.get("self"), "curframe"):
        frame = frame.f_back
    if frame:
        debugger = frame.f_locals["self"]
        if before.isidentifier():
            namespace = {name[3:]: None for name in dir(debugger) if name.startswith("do_")}
        if stopped := debugger.curframe:
            # Before 3.13, reading f_locals again would undo what the user has assigned.
            local = vars(debugger).get("curframe_locals") or stopped.f_locals
            namespace.update({**stopped.f_globals, **local})
    try:
        start, matches = assist.complete(before, namespace)
    except Exception:  # a value's own __dir__ or keys()
        start, matches = len(before), []
    return {"word": before[start:], "matches": matches}
