"""Races the solver on families of models. `cargo xtask peers families` calls it.

Its arguments are the race, and the command that solves the model in a folder.
"""

import inspect
import math
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

import rivals
from families import FAMILIES, Floats, Model, frozen_lake, tandem_queue
from more_families import MORE_FAMILIES, free_grid, random_graph

Family = Callable[..., Model]
DISCOUNTS = (0.95, 0.99, 0.999)
SIZES = (10_000, 100_000, 1_000_000)


def ours(model: Model, *question: object) -> tuple[Floats, float]:
    """Our values, and the seconds that they took. `families.rs` lists the words of a `question`."""
    matrix = model.transitions
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        integers = {"owners": model.state, "first_outcome": matrix.indptr, "next": matrix.indices}
        for file, array in integers.items():
            array.astype("<u4").tofile(folder / file)
        settings = np.array([matrix.shape[1], model.discount])
        floats = {"probabilities": matrix.data, "rewards": model.reward, "settings": settings}
        for file, array in floats.items():
            array.astype("<f8").tofile(folder / file)
        seconds = float(subprocess.check_output([*sys.argv[2:], folder, *map(str, question)]))
        return np.fromfile(folder / "answer", dtype="<f8"), seconds


def lap(title: str, model: Model) -> float:
    values, seconds = ours(model)
    return rivals.print_lap(title, seconds, *rivals.fastest(model, values))


def race(families: Mapping[Family, int]) -> None:
    ratios = []
    for family, size in families.items():
        rng = np.random.default_rng(0)
        if "discount" in inspect.signature(family).parameters:
            for discount in DISCOUNTS:
                ratios.append(lap(f"{family.__name__} at {discount}", family(size, rng, discount)))
        else:
            ratios.append(lap(family.__name__, family(size, rng)))
    if math.inf in ratios:
        sys.exit("no peer confirmed our values for some model")
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}×, worst {min(ratios):.2f}×")


def growth() -> None:
    families: tuple[Family, ...] = (frozen_lake, tandem_queue, free_grid, random_graph)
    for family in families:
        for size in SIZES:
            lap(f"{family.__name__} of {size:,}", family(size, np.random.default_rng(0)))


if __name__ == "__main__":
    if sys.argv[1] == "growth":
        growth()
    else:
        race(FAMILIES if sys.argv[1] == "families" else MORE_FAMILIES)
