"""The Python side of `cargo xtask peers`: reads a workload's arrays, and solves on request."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_matrix

Result = TypeVar("Result")


def floats(name: str) -> NDArray[np.float64]:
    return np.fromfile(Path(sys.argv[1], name), dtype="<f8")


def integers(name: str) -> NDArray[np.int64]:
    return np.fromfile(Path(sys.argv[1], name), dtype="<u4").astype(np.int64)


@dataclass
class Model:
    """An MDP with a row of transitions and an expected reward for each state-action pair."""

    choice_counts: NDArray[np.int64]
    transitions: csr_matrix
    rewards: NDArray[np.float64]


def model() -> Model:
    choice_counts, rewards = integers("choice_counts"), floats("rewards")
    row_starts = np.concatenate(([0], np.cumsum(integers("outcome_counts"))))
    transitions = csr_matrix(
        (floats("probabilities"), integers("next"), row_starts),
        shape=(len(rewards), len(choice_counts)),
    )
    transitions.sum_duplicates()
    return Model(choice_counts, transitions, rewards)


def serve(solve: Callable[[], Result], numbers: Callable[[Result], ArrayLike]) -> None:
    """Times `solve` once for each line of input. Turning its result into `numbers` is not timed."""
    print("ready", flush=True)
    for _ in sys.stdin:
        start = time.perf_counter()
        result = solve()
        seconds = time.perf_counter() - start
        np.asarray(numbers(result), dtype="<f8").tofile(Path(sys.argv[1], "answer"))
        print("seconds", seconds, flush=True)
