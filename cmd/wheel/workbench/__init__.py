"""Drives a workbench session from Python, through `workbench serve json`."""

from ._messages import Choice, Event, Question
from ._session import Error, Run, Session, join, open, program

__all__ = ["Choice", "Error", "Event", "Question", "Run", "Session", "join", "open", "program"]
