"""Races the Python package against QuantEcon, from arrays to values. `cargo xtask peers python` calls it."""

# QuantEcon does not declare its types.
# ruff: noqa: ANN401

import inspect
import statistics
import timeit
from functools import partial
from typing import Any

import mdp_lab
import numpy as np
from quantecon.markov import DiscreteDP

import rivals
from families import FAMILIES, Model
from rivals import Method
from solver_race import DISCOUNTS, Family


def lap(title: str, model: Model) -> float:
    """Both sides start from the same state-action pairs, so both pay for checking them."""
    transitions, state, reward, discount = rivals.looped(model)
    action = np.arange(len(state)) - np.searchsorted(state, state)

    def ours(_precision: float) -> Any:
        arrays = mdp_lab.Model.from_quantecon(reward, transitions, state, action)
        return mdp_lab.solve(arrays, discount=discount).values

    def theirs(method: str, depth: int, precision: float, steps: int = 10**6) -> Any:
        problem = DiscreteDP(reward, transitions, discount, state, action)
        return problem.solve(method, epsilon=2 * precision, max_iter=steps, k=depth).v

    theirs("mpi", 1, 1, steps=1)  # Numba compiles on the first call.
    methods = [Method(f"MPI({k})", partial(theirs, "mpi", k), np.asarray) for k in (20, 100, 5)]
    methods.append(Method("PI", partial(theirs, "pi", 1), np.asarray))
    values = ours(0)
    _, seconds = rivals.fastest_of([Method("ours", ours, np.asarray)], values)
    return rivals.print_lap(title, seconds, *rivals.fastest_of(methods, values))


def three_states() -> None:
    wait = [[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]]
    P, R = np.array([wait, [[1, 0, 0]] * 3]), np.array([[0.0, 0], [0, 1], [4, 2]])
    model, Q = mdp_lab.Model.from_arrays(P, R), P.swapaxes(0, 1).copy()
    calls = {
        "solve": lambda: mdp_lab.solve(model, discount=0.9).values,
        "from arrays": lambda: mdp_lab.solve(mdp_lab.Model.from_arrays(P, R), discount=0.9).values,
        "QuantEcon, from arrays": lambda: DiscreteDP(R, Q, 0.9).solve("pi").v,
    }
    for name, call in calls.items():
        seconds = min(timeit.repeat(call, number=200, repeat=20)) / 200
        print(f"three states, {name}: {1e6 * seconds:.0f} µs")


if __name__ == "__main__":
    three_states()
    sizes: dict[Family, int] = dict(FAMILIES.items())
    ratios = [
        lap(f"{family.__name__} at {discount}", family(size, np.random.default_rng(0), discount))
        for family, size in sizes.items()
        if "discount" in inspect.signature(family).parameters
        for discount in DISCOUNTS
    ]
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}×, worst {min(ratios):.2f}×")
