"""What the compiled part says during a call: progress, notes and failures."""

import re
import sys
import time
import warnings
from numbers import Integral
from types import FrameType

# Work of under a second shows no progress. A log gets it far more rarely than a screen.
_QUIET_SECONDS = 1.0
_SCREEN_SECONDS = 0.25
_LOG_SECONDS = 30.0

# An option of the command, unless it stands in the quotes round a user's own text.
_OPTION = re.compile(r'"(?:[^"\\]|\\.)*"|(?<![\w-])-(?:-|(?=k\b))([a-z]+(?:-[a-z]+)*)')


class Note(UserWarning):
    """Something to know although nothing failed, which the command prints as a note."""


def _with_keywords(message: str) -> str:
    """The message with `step_limit` where the command says --step-limit."""

    def keyword(match: re.Match[str]) -> str:
        name = match[1]
        if name is None:
            return match[0]
        return "`from_`" if name == "from" else f"`{name.replace('-', '_')}`"

    return _OPTION.sub(keyword, message)


def _depth_of_caller() -> int:
    """The stack level of the first code outside this package, for a warning."""
    frame: FrameType | None = sys._getframe(1)
    depth = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, depth = frame.f_back, depth + 1
    return depth


class Listener:
    """Hears one call."""

    __slots__ = ("_due", "_width", "threads")

    def __init__(self, threads: int | None = None) -> None:
        if threads is not None and not (isinstance(threads, Integral) and 1 <= threads <= 1024):
            raise ValueError(f"threads cannot be {threads!r}: give a whole number from 1 to 1024")
        self.threads = threads
        self._due = time.monotonic() + _QUIET_SECONDS
        self._width = 0

    def progress(self, line: str) -> None:
        now = time.monotonic()
        if now < self._due or sys.stderr is None:
            return
        if sys.stderr.isatty() or "ipykernel" in sys.modules:
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
            self._due, self._width = now + _SCREEN_SECONDS, len(line)
        else:
            print(line, file=sys.stderr, flush=True)
            self._due = now + _LOG_SECONDS

    def finish(self, notes: list[str]) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
            self._width = 0
        for note in notes:
            text = note.removeprefix("note: ").removeprefix("warning: ")
            warnings.warn(_with_keywords(text), Note, stacklevel=_depth_of_caller())

    def error(self, message: str, is_bad_input: bool) -> Exception:
        return (ValueError if is_bad_input else RuntimeError)(_with_keywords(message))
