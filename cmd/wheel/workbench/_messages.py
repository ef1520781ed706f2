"""What a run yields."""

from __future__ import annotations

from base64 import b64decode
from dataclasses import dataclass, field, fields
from typing import Any

Json = dict[str, Any]


def _known(cls: type[Any], values: Json) -> Json:
    """Leaves out what a newer program adds."""
    return {each.name: values[each.name] for each in fields(cls) if each.name in values}


@dataclass(frozen=True)
class Event:
    """A change to a block of the transcript, as `workbench run --json` prints it."""

    type: str
    session: str
    id: int
    kind: str
    text: str
    parent: int = 0
    name: str = ""
    title: str = ""
    stream: str = ""
    hidden: bool = False
    state: str = ""
    exit: int = 0
    usage: dict[str, float] = field(default_factory=dict)
    mime: str = ""
    data: bytes = field(default=b"", repr=False)


@dataclass(frozen=True)
class Choice:
    """The kind is accept, accept_always, refuse, explain, edit or empty."""

    key: str
    label: str
    kind: str


@dataclass(frozen=True)
class Question:
    """It has choices or items, or else asks for text. An approval has a tool and its arguments."""

    id: int
    title: str
    detail: str
    preview: str
    risky: bool
    masked: bool
    choices: list[Choice]
    items: list[str]
    tool: str = ""
    arguments: Any = None


def event_from(values: Json) -> Event:
    return Event(**{**_known(Event, values), "data": b64decode(values.get("data", ""))})


def question_from(values: Json) -> Question:
    choices = [Choice(**_known(Choice, choice)) for choice in values["choices"]]
    return Question(**{**_known(Question, values), "choices": choices})
