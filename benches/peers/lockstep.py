"""The task that both peers of the `lockstep` workload learn, in single precision like a batch."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import harness

Floats = NDArray[np.float32]


class Task(NamedTuple):
    """A model whose states have all actions or none. Episodes start in any that has them."""

    # By state, action and outcome. A draw passes one threshold for each outcome that it skips.
    thresholds: Floats
    following: NDArray[np.uint32]
    rewards: Floats
    terminal: NDArray[np.bool_]
    starts: NDArray[np.uint32]
    features: Floats


def task() -> Task:
    choice_counts, counts = harness.integers("choice_counts"), harness.integers("outcome_counts")
    shape = (len(choice_counts), choice_counts.max(), counts.max())
    terminal = choice_counts == 0
    sizes = np.zeros(shape[:2], np.int64)
    sizes[~terminal] = counts.reshape(-1, shape[1])
    used = np.arange(shape[2]) < sizes[..., None]
    chances, following = np.zeros(shape), np.zeros(shape, np.uint32)
    rewards = np.zeros(shape, np.float32)
    chances[used], following[used] = harness.floats("probabilities"), harness.integers("next")
    rewards[used] = harness.floats("outcome_rewards")
    thresholds = np.where(used[..., 1:], chances.cumsum(axis=2)[..., :-1], np.inf)
    features = harness.floats("features")
    return Task(
        thresholds.astype(np.float32),
        following,
        rewards,
        terminal,
        np.flatnonzero(~terminal).astype(np.uint32),
        features.reshape(shape[0], features.size // shape[0]).astype(np.float32),
    )


def seeds(runs: int) -> NDArray[np.uint32]:
    """A state of Marsaglia's xorshift for each run. It is far cheaper than the peers' own."""
    return np.random.default_rng(0).integers(1, 2**32, runs, dtype=np.uint32)
