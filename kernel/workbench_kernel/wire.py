"""Jupyter messages as lines of JSON."""

from __future__ import annotations

import itertools
import json
import os
import threading
from binascii import b2a_base64
from typing import Any

Json = dict[str, Any]


class Guard:
    """A lock that holds an interrupt back until it is released, so no message is torn."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._main = threading.get_ident()
        self._depth = 0
        self._due = False
        self.interruptible = False

    def __enter__(self) -> None:
        if threading.get_ident() == self._main:
            self._depth += 1
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()
        if threading.get_ident() == self._main:
            self._depth -= 1
            if self._due:
                self.interrupt()

    def interrupt(self, *_: object) -> None:
        """Handles SIGINT."""
        self._due = self.interruptible and self._depth > 0
        if self.interruptible and not self._due:
            raise KeyboardInterrupt


class Wire:
    """Sends each message to every client. A client knows its own by the parent header."""

    def __init__(self) -> None:
        self.guard = Guard()
        self.clients: list[int] = []
        self._numbers = itertools.count(1)

    def send(self, channel: str, kind: str, parent: str, content: Json) -> None:
        message = {
            "channel": channel,
            "header": {"msg_id": str(next(self._numbers)), "msg_type": kind},
            "parent_header": {"msg_id": parent},
            "content": content,
        }
        line = (_encode(message) + "\n").encode(errors="replace")
        with self.guard:
            for client in self.clients:
                rest = memoryview(line)
                try:
                    while rest:
                        rest = rest[os.write(client, rest) :]
                except OSError:
                    continue  # its reader sees the end, and drops it


def _encode(message: Json) -> str:
    options: Json = {"ensure_ascii": False, "default": _plain, "skipkeys": True}
    try:
        return json.dumps(message, allow_nan=False, **options)
    except ValueError:  # JSON has no NaN or infinity
        return _encode(json.loads(json.dumps(message, **options), parse_constant=lambda _: None))


def _plain(value: object) -> str:
    if isinstance(value, bytes):
        return b2a_base64(value, newline=False).decode()
    return repr(value)
