"""What goes wrong, and what is only worth a warning."""

import sys
import warnings
from contextvars import ContextVar
from types import FrameType

# While it is set, notices go there, for another process to give.
kept_notices: ContextVar[list[str]] = ContextVar("kept_notices")


class FileError(OSError):
    """A file cannot be read or written. The message starts with its path."""

    __module__ = "texelscope"


class MissingFile(FileError, FileNotFoundError):
    pass


class DeviceError(RuntimeError):
    """A GPU cannot start, or cannot do this work."""

    __module__ = "texelscope"


class Notice(UserWarning):
    """Something was guessed, ignored or dropped that could change a figure."""

    __module__ = "texelscope"


def notify(line: str) -> None:
    """Warns, at the line of the user's own code that led here."""
    if (kept := kept_notices.get(None)) is not None:
        kept.append(line)
        return
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(line, Notice, stacklevel=level)
