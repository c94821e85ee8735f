from pathlib import Path

import pytest

import mdp_lab

ROOT = Path(__file__).parents[3]


@pytest.fixture
def fixtures() -> Path:
    return ROOT / "fixtures" / "models"


@pytest.fixture
def corridor(tmp_path: Path) -> mdp_lab.Model:
    """Two small rooms, in which a learner needs only a few episodes."""
    (tmp_path / "maze.txt").write_text("S.#..\n.....\n..#.G\n")
    return mdp_lab.load(tmp_path / "maze.txt")
