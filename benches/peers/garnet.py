"""QuantEcon's modified policy iteration."""

import numpy as np
from numpy.typing import NDArray
from quantecon.markov import DiscreteDP

import harness

MAX_ITERATIONS = 100_000


def main() -> None:
    model = harness.model()
    discount, tolerance = harness.floats("settings")
    states = np.repeat(np.arange(len(model.choice_counts)), model.choice_counts)
    actions = np.concatenate([np.arange(count) for count in model.choice_counts])
    problem = DiscreteDP(model.rewards, model.transitions, discount, states, actions)

    def solve() -> NDArray[np.float64]:
        # Its values are within half of epsilon.
        result = problem.modified_policy_iteration(
            epsilon=2 * tolerance, max_iter=MAX_ITERATIONS, k=5
        )
        return np.asarray(result.v)

    solve()  # Numba compiles on the first call.
    harness.serve(solve, lambda values: values)


if __name__ == "__main__":
    main()
