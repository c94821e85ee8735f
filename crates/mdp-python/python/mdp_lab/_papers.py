"""The papers and the built-in models."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _core
from ._listener import Listener
from ._model import Path
from ._results import frame, in_a_frame

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, repr=False)
class Report:
    """A paper's verdicts. A notebook shows its page."""

    details: dict[str, Any]
    """What `report.json` holds."""
    summary: str
    """What the command prints."""
    page: str
    """What `report.html` holds."""

    def to_frame(self) -> "pandas.DataFrame":
        """A claim a row. It needs pandas."""
        return frame(self.details["claims"]).set_index("id")

    def __repr__(self) -> str:
        return self.summary.rstrip()

    def _repr_html_(self) -> str:
        return in_a_frame(self.page)


def _keywords(only: str | Sequence[str], settings: Path | None, quick: bool) -> dict[str, Any]:
    names = only.split(",") if isinstance(only, str) else [*only]
    return {"only": names, "settings": settings, "quick": quick}


def reproduce(
    paper: str,
    *,
    only: str | Sequence[str] = (),
    settings: Path | None = None,
    quick: bool = False,
    seed: int = 0,
    out: Path | None = None,
    threads: int | None = None,
) -> Report:
    """Run a paper's experiments, and judge each of its claims. `list()` names the papers.

    `only` names experiments, a TOML file of `settings` overrides any, and `quick` takes fewer runs.
    With `out`, the report is also written into a folder of the paper's name there.
    """
    keywords = _keywords(only, settings, quick) | {"seed": seed, "out": out}
    details, summary, page = _core.reproduce(paper, keywords, Listener(threads))
    return Report(json.loads(details), summary, page)


def show_settings(
    paper: str, *, only: str | Sequence[str] = (), settings: Path | None = None, quick: bool = False
) -> str:
    """The names of a paper's experiments, and all its settings, as TOML."""
    return _core.show_settings(paper, _keywords(only, settings, quick))


def list() -> dict[str, dict[str, str]]:
    """The built-in "models" with their descriptions, and the "papers" with their titles."""
    models, papers = _core.catalogue()
    return {"models": dict(models), "papers": dict(papers)}
