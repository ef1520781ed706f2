"""Makes a cell in ipykernel wait for a slow reader, where ZeroMQ would drop its output."""

from __future__ import annotations

import sys
from typing import Any

PIECE_CHARACTERS = 1 << 20
QUEUED_MESSAGES = 64


def wait_for_readers(kernel: Any) -> None:
    import zmq

    sender = kernel.iopub_thread

    def keep_messages() -> None:
        sender.socket.setsockopt(zmq.XPUB_NODROP, 1)
        sender.socket.setsockopt(zmq.SNDHWM, QUEUED_MESSAGES)

    sender.schedule(keep_messages)  # only that thread may touch the socket
    for stream in (sys.stdout, sys.stderr):
        _flush_in_pieces(stream)
    _keep_order_around_bars(sys.stdout, sys.stderr)


def _keep_order_around_bars(stdout: Any, stderr: Any) -> None:
    """Each stream has its own buffer, so a line of tqdm.write would come after its bar."""
    plain_write = stderr.write

    def write(text: str) -> Any:
        if isinstance(text, str) and text.startswith(("\r", "\n")) and stdout._flush_pending:
            stdout.flush()
        return plain_write(text)

    if hasattr(stdout, "_flush_pending"):
        stderr.write = write


def _flush_in_pieces(stream: Any) -> None:
    """The stream's own buffer has no limit, and goes out as one message."""
    plain_write = stream.write
    unsent = 0

    def write(text: str) -> Any:
        nonlocal unsent
        if not isinstance(text, str):
            return plain_write(text)
        unsent += len(text)
        if unsent < PIECE_CHARACTERS:
            return plain_write(text)
        unsent = 0
        for start in range(0, len(text), PIECE_CHARACTERS):
            plain_write(text[start : start + PIECE_CHARACTERS])
            stream.flush()
        return len(text)

    stream.flush_timeout = None
    stream.write = write
