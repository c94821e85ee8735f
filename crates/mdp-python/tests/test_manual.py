"""The code in the manual."""

import re
import runpy
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.mark.parametrize("page", ["../README.md", "../../../docs/python.md"])
def test_the_code_runs_and_its_assertions_hold(page: str, tmp_path: Path) -> None:
    blocks = re.findall(r"```python\n(.*?)```", (HERE / page).read_text(), re.DOTALL)
    assert blocks
    (tmp_path / "page.py").write_text("\n".join(blocks))
    runpy.run_path(str(tmp_path / "page.py"))
