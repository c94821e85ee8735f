"""The fastest way in which Storm or QuantEcon reaches a model's known values."""

# Neither library declares its types.
# ruff: noqa: ANN401

import math
import multiprocessing
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
import stormpy
from quantecon.markov import DiscreteDP
from scipy import sparse

from families import Floats, Ints, Model

# A method may take this many seconds, unless another has already been much quicker.
PATIENCE = 120.0
# Most methods prove nothing, so they are asked for more digits until their values are right.
PRECISIONS = (1.0, 1e-1, 1e-2, 1e-3, 1e-5)


@dataclass
class Method:
    name: str
    # Takes the precision to ask for. Turning its result into values is not timed.
    solve: Callable[[float], Any]
    values: Callable[[Any], Floats]


def fastest(model: Model, truth: Floats) -> tuple[str, float]:
    return fastest_of((*quantecon_methods(model), *storm_methods(model)), truth)


def fastest_of(
    methods: Iterable[Method], truth: Floats, relative: float = 1e-10
) -> tuple[str, float]:
    """The method's name and its seconds, which are infinite if none came within twice the tolerance."""
    tolerance = max(1e-6, relative * float(np.abs(truth).max()))
    best = ("no peer", math.inf)
    for method in methods:
        for precision in PRECISIONS:
            limit = min(PATIENCE, 1 + 2 * best[1])
            seconds, error = in_a_child(method, precision * tolerance, truth, limit)
            if seconds >= best[1]:
                break
            if error <= 2 * tolerance:
                best = (method.name, seconds)
                break
    return best


def print_lap(title: str, seconds: float, peer: str, peer_seconds: float) -> float:
    """Prints both times, and returns how many times faster we were."""
    ratio = peer_seconds / seconds
    print(f"{title:30} {seconds:7.3f} s {peer_seconds:8.3f} s {ratio:7.2f}×  {peer}", flush=True)
    return ratio


def in_a_child(
    method: Method, precision: float, truth: Floats, limit: float
) -> tuple[float, float]:
    """The best time of up to three, and the error. A child process can be killed at the `limit`."""

    def work(pipe: Connection) -> None:
        while True:
            start = time.perf_counter()
            result = method.solve(precision)
            seconds = time.perf_counter() - start
            pipe.send((seconds, float(np.abs(method.values(result) - truth).max())))

    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(target=work, args=(theirs,))
    child.start()
    laps: list[tuple[float, float]] = []
    while len(laps) < 3 and sum(seconds for seconds, _ in laps) < 0.5 and ours.poll(limit):
        laps.append(ours.recv())
    child.kill()
    child.join()
    return min(laps, default=(math.inf, math.inf))


def terminal_states(model: Model) -> Ints:
    return np.flatnonzero(np.bincount(model.state, minlength=model.transitions.shape[1]) == 0)


def looped(model: Model) -> Model:
    """Both peers want a choice in every state, so each terminal one gets a free loop."""
    ends = terminal_states(model)
    loops = sparse.eye(model.transitions.shape[1], format="csr")[ends]
    owners = np.concatenate([model.state, ends])
    order = np.argsort(owners, kind="stable")
    transitions = sparse.vstack([model.transitions, loops], format="csr")[order]
    reward = np.concatenate([model.reward, np.zeros(len(ends))])[order]
    return Model(transitions, owners[order], reward, model.discount)


def quantecon_problem(model: Model) -> Any:
    transitions, state, reward, discount = looped(model)
    action = np.arange(len(state)) - np.searchsorted(state, state)
    return DiscreteDP(reward, transitions, discount, state, action)


def quantecon_methods(model: Model) -> Iterator[Method]:
    if model.discount == 1:
        return
    problem = quantecon_problem(model)
    problem.solve("mpi", max_iter=1)  # Numba compiles on the first call.

    def modified(depth: int, precision: float) -> Any:
        return problem.solve("mpi", epsilon=2 * precision, max_iter=10**6, k=depth)

    def values(result: Any) -> Floats:
        return np.asarray(result.v)

    for depth in (20, 100, 5):
        yield Method(f"QuantEcon MPI({depth})", partial(modified, depth), values)
    yield Method("QuantEcon PI", lambda _: problem.solve("pi", max_iter=10**4), values)


def storm_methods(model: Model) -> list[Method]:
    """Storm has no negative rewards. It also has a quicker way for rewards that are the chance of a goal."""
    ends = goals = terminal_states(model)
    sign = 1.0 if model.reward.max() > 0 else -1.0
    aim = "max" if sign > 0 else "min"
    formula = f"R{aim}=? [Cdiscount={model.discount}]"
    if model.discount == 1 and sign > 0:
        # The undiscounted families that gain all pay for reaching their last state.
        formula, goals = 'Pmax=? [F "goal"]', ends[-1:]
    elif model.discount == 1:
        formula = 'Rmin=? [F "goal"]'

    mdp = storm_mdp(model._replace(reward=sign * model.reward), goals)

    def values(result: Any) -> Floats:
        found = sign * storm_values(result)
        found[ends] = 0
        return found

    methods = storm_solvers(mdp, formula, values)
    # Under a discount, Storm's choice of method makes no difference.
    return methods if model.discount == 1 else methods[:1]


def storm_mdp(model: Model, goals: Ints) -> Any:
    count = model.transitions.shape[1]
    transitions, state, reward, _ = looped(model)
    entries = transitions.sorted_indices().tocoo()
    matrix = stormpy.datastructures.SparseMatrixBuilder[float](
        len(state), count, entries.nnz, True, True, count
    )
    first_choices = np.searchsorted(state, np.arange(count))
    columns = (entries.row, entries.col, entries.data, first_choices)
    matrix.add_next_values(*(column.tolist() for column in columns))
    labels = stormpy.models.StateLabeling(count)
    labels.add_label("init")
    labels.add_label_to_state("init", 0)
    labels.add_label("goal")
    for goal in goals.tolist():
        labels.add_label_to_state("goal", goal)
    rewards = stormpy.models.SparseRewardModel[float](
        optional_state_action_reward_vector=reward.tolist()
    )
    components = stormpy.models.SparseModelComponents[float](matrix.build(), labels, {"": rewards})
    return stormpy.models.SparseMdp[float](components)


def storm_values(result: Any) -> Floats:
    return np.array(result.get_finite_value_vector())


def storm_solvers(mdp: Any, formula: str, values: Callable[[Any], Floats]) -> list[Method]:
    """Storm's methods for the equations of a whole run."""
    query = stormpy.parse_property(formula)

    def solve(method: Any, is_sound: bool, precision: float) -> Any:
        environment = stormpy.environments.sound() if is_sound else stormpy.Environment()
        solver = environment.solver().min_max()
        solver.method = method
        solver.precision = stormpy.Rational(precision)
        solver.relative_termination_criterion = False
        return stormpy.model_checking(mdp, query, environment=environment)

    kinds = stormpy.environments.MinMaxMethod
    return [
        Method(f"Storm {name}", partial(solve, kind, is_sound), values)
        for name, kind, is_sound in (
            ("VI", kinds.VALUE_ITERATION, False),
            ("optimistic VI", kinds.OPTIMISTIC_VALUE_ITERATION, True),
            ("topological VI", kinds.TOPOLOGICAL, False),
            ("sound topological VI", kinds.TOPOLOGICAL, True),
            ("PI", kinds.POLICY_ITERATION, False),
        )
    ]
