"""Dyna(k) in NumPy: the same recursions as ours, in place, with no temporary matrix."""

import numpy as np
from numpy.typing import NDArray

import harness

RATE = 0.1
PLANNING_RATE = 0.1


def main() -> None:
    rewards, planned = harness.floats("rewards"), harness.integers("planned")
    features = harness.floats("features").reshape(len(rewards) + 1, -1)
    discount, decay, horizon = harness.floats("settings")
    factor = discount * (decay * discount) ** (horizon - 1)
    order = features.shape[1]

    def solve() -> NDArray[np.float64]:
        inverse, successors = -10 * np.eye(order), np.zeros((order, order))
        weights, total, outer = np.zeros(order), np.zeros(order), np.empty((order, order))
        for step, (reward, place) in enumerate(zip(rewards, planned, strict=True), start=1):
            here, there = features[step - 1], features[step]
            difference = discount * there - here
            weights += RATE * (reward + difference @ weights) * here

            recency = 1 / (step + 1)
            column, row = inverse @ here, difference @ inverse
            column *= recency / (1 - recency + recency * (row @ here))
            total -= (reward + difference @ total) * column
            # As a product of matrices, an outer product goes to BLAS.
            inverse -= np.dot(column[:, None], row[None, :], out=outer)
            inverse *= 1 / (1 - recency)

            error = 5.5 / (10 + step) * (there - here @ successors)
            successors += np.dot(here[:, None], error[None, :], out=outer)

            ahead = factor * (successors[place] @ (weights - total))
            weights[place] += PLANNING_RATE * (total[place] + ahead - weights[place])
        return weights

    harness.serve(solve, lambda weights: weights)


if __name__ == "__main__":
    main()
