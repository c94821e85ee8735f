"""Tabular Q-learning as a numba loop over a deterministic table, with numba's generator."""

import numba
import numpy as np
from numpy.typing import NDArray

import harness


def learn(
    following: NDArray[np.int64],
    rewards: NDArray[np.float64],
    starts: NDArray[np.int64],
    lengths: tuple[int, int],
    settings: tuple[float, float, float],
) -> NDArray[np.float64]:
    """The state after the last row of `following` is terminal."""
    (total, limit), (step_size, discount, epsilon) = lengths, settings
    end, actions = following.shape
    values = np.zeros((end + 1, actions))
    np.random.seed(0)
    steps = 0
    while steps < total:
        state = starts[np.random.randint(len(starts))]
        for _ in range(limit):
            action = 0
            if np.random.random() < epsilon:
                action = np.random.randint(actions)
            else:
                for other in range(1, actions):
                    if values[state, other] > values[state, action]:
                        action = other
            after = following[state, action]
            best = values[after, 0]
            for other in range(1, actions):
                best = max(best, values[after, other])
            error = rewards[state, action] + discount * best - values[state, action]
            values[state, action] += step_size * error
            state = after
            steps += 1
            if state == end:
                break
    return values


def main() -> None:
    actions = int(harness.integers("choice_counts")[0])
    following = harness.integers("next").reshape(-1, actions)
    rewards = harness.floats("rewards").reshape(-1, actions)
    starts, settings = harness.integers("starts"), tuple(harness.floats("settings"))
    total, limit = (int(length) for length in harness.integers("lengths"))
    compiled = numba.njit(learn)
    compiled(following, rewards, starts, (1, limit), settings)
    harness.serve(
        lambda: compiled(following, rewards, starts, (total, limit), settings),
        lambda values: values[starts].max(axis=1),
    )


if __name__ == "__main__":
    main()
