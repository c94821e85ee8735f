"""Data frames as the files that the commands read, so that states are matched by the same rules."""

import io
import os
import shutil
import tempfile
import weakref
from typing import Any

from ._samples import name_of


def text_of(frame: Any) -> bytes:
    """The columns of a pandas or polars frame, as CSV."""
    text = io.BytesIO()
    if hasattr(frame, "to_csv"):
        frame = frame.copy(deep=False)
        # Printing shortens a long array, and tells NumPy's numbers from Python's.
        for place, kind in enumerate(frame.dtypes):
            if str(kind) in ("object", "category"):
                cells = frame.iloc[:, place].astype(object)
                frame.isetitem(place, cells.map(name_of, na_action="ignore"))
        frame.to_csv(text, index=False)
    elif hasattr(frame, "write_csv"):
        nested = [name for name, kind in frame.schema.items() if kind.is_nested()]
        if nested:
            raise ValueError(f"the columns {nested} hold lists; turn them into text, or drop them")
        frame.write_csv(text)
    else:
        raise ValueError(
            f"a log is a pandas or polars DataFrame, not a {type(frame).__name__}. "
            'For a file, call load(path, format="log")'
        )
    return text.getvalue()


class TemporaryFile(os.PathLike[str]):
    """A file that lasts as long as this object."""

    def __init__(self, name: str, contents: bytes) -> None:
        folder = tempfile.mkdtemp()
        weakref.finalize(self, shutil.rmtree, folder)
        self._path = os.path.join(folder, name)
        with open(self._path, "wb") as file:
            file.write(contents)

    def __fspath__(self) -> str:
        return self._path


def as_file(table: Any, name: str) -> TemporaryFile | None:
    """The file of a `table` that names its states: in a column `state`, or else in pandas' index.

    A Series is one column of this `name`.
    """
    is_pandas = hasattr(table, "to_csv")
    if is_pandas and table.ndim == 1:
        table = table.to_frame(name)
    headings = [str(heading).lower() for heading in getattr(table, "columns", ())]
    if "state" not in headings:
        if not is_pandas:
            return None
        table = table.copy(deep=False)
        table.insert(0, "state", [name_of(label) for label in table.index])
    return TemporaryFile(f"{name}.csv", text_of(table))
