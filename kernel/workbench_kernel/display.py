"""Rich reprs and display() for bare Python, in the manner of IPython's."""

from __future__ import annotations

import io
import os
import sys
from typing import Any

from .output import Output
from .wire import Json

REPRS = {
    "text/markdown": "_repr_markdown_",
    "text/html": "_repr_html_",
    "text/latex": "_repr_latex_",
    "application/json": "_repr_json_",
    "image/svg+xml": "_repr_svg_",
    "image/png": "_repr_png_",
    "image/jpeg": "_repr_jpeg_",
}
LINE_WIDTH = 79
MOST_PRETTY = 20_000  # characters; pprint is slow

_output: Output


def connect(output: Output) -> None:
    global _output
    _output = output


def bundle(value: Any) -> Json:
    """A value in each form that it offers."""
    if type(value).__module__.startswith("plotly.") and hasattr(value, "show"):
        value.show()
        return {}
    text = repr(value)
    if type(value) in (dict, list, tuple, set) and LINE_WIDTH < len(text) < MOST_PRETTY:
        import pprint

        text = pprint.pformat(value, width=LINE_WIDTH, compact=True, sort_dicts=False)
    data: Json = {"text/plain": text}
    figure: Any = getattr(sys.modules.get("matplotlib.figure"), "Figure", None)
    if figure in type(value).__mro__:
        picture = io.BytesIO()
        value.savefig(picture, format="png", bbox_inches="tight")
        sys.modules["matplotlib._pylab_helpers"].Gcf.destroy_fig(value)  # or it would show twice
        return {**data, "image/png": picture.getvalue()}
    for mime, method in REPRS.items():
        if form := _call(value, method):
            data[mime] = form
    return {**data, **(_call(value, "_repr_mimebundle_", include=None, exclude=None) or {})}


def _call(value: object, method: str, **arguments: None) -> Any:
    if not hasattr(type(value), method):
        return None
    try:
        form = getattr(value, method)(**arguments)
    except Exception as error:
        print(f"{method} failed: {error!r}", file=sys.stderr)
        return None
    return form[0] if isinstance(form, tuple) else form


class DisplayHandle:
    def __init__(self, display_id: str) -> None:
        self.display_id = display_id

    def update(self, value: object) -> None:
        _output.show("update_display_data", bundle(value), {}, {"display_id": self.display_id})


def display(*values: Any, display_id: str | bool = False, raw: bool = False) -> Any:
    """Shows values. With a display_id, returns a handle whose update() replaces them."""
    name = os.urandom(8).hex() if display_id is True else display_id or ""
    for value in values:
        _output.show("display_data", value if raw else bundle(value), {}, {"display_id": name})
    return DisplayHandle(name) if name else None


def clear_output(wait: bool = False) -> None:
    """Removes what the cell has shown: now, or with wait, when it next shows something."""
    _output.publish("clear_output", {"wait": wait})
