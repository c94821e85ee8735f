"""Races finite horizons, reach probabilities and long-run averages. `cargo xtask peers criteria` calls it.

Its arguments are the race (all, horizon, reach or average), and the command that solves the model in a folder.
"""

# Neither library declares its types.
# ruff: noqa: ANN401

import math
import statistics
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import stormpy
from numpy.random import Generator
from quantecon.markov import backward_induction

import families
import more_families
import rivals
from families import Floats, Model
from rivals import Method
from solver_race import Family, ours

SIZES = families.FAMILIES | more_families.MORE_FAMILIES
HORIZONS = (100, 1000)


def undiscounted(family: Family) -> Model:
    return family(SIZES[family], np.random.default_rng(0))._replace(discount=1.0)


def lap(title: str, model: Model, methods: list[Method], *question: object) -> float:
    values, seconds = ours(model, *question)
    # stormpy cannot ask for more than six digits of an average, so that much will do.
    relative = 1e-6 if question == ("average",) else 1e-10
    return rivals.print_lap(title, seconds, *rivals.fastest_of(methods, values, relative))


def for_storm(model: Model) -> tuple[Any, str, Callable[[Any], Floats]]:
    """Storm's model, with costs as positive rewards, its objective, and how to read our values."""
    sign = 1.0 if model.reward.max() > 0 else -1.0
    ends = rivals.terminal_states(model)
    mdp = rivals.storm_mdp(model._replace(reward=sign * model.reward), ends)
    return mdp, "max" if sign > 0 else "min", lambda result: sign * rivals.storm_values(result)


def inductions(problem: Any, storm: Any, steps: int) -> list[Method]:
    mdp, aim, values = storm
    query = stormpy.parse_property(f"R{aim}=? [C<={steps}]")
    return [
        Method("QuantEcon", lambda _: backward_induction(problem, steps)[0][0], np.asarray),
        Method("Storm", lambda _: stormpy.model_checking(mdp, query), values),
    ]


def horizons() -> Iterator[float]:
    for family in (
        families.inventory,
        families.savings,
        families.tandem_queue,
        families.mountain_car,
        families.frozen_lake,
        families.racetrack,
    ):
        model = undiscounted(family)
        problem, storm = rivals.quantecon_problem(model), for_storm(model)
        backward_induction(problem, 1)  # Numba compiles on the first call.
        for steps in HORIZONS:
            title = f"{family.__name__}, {steps} steps"
            yield lap(title, model, inductions(problem, storm, steps), "horizon", steps)
    # This queue mixes too slowly for the increments to settle within any of these horizons.
    queue = families.tandem_queue(40_000, np.random.default_rng(0))._replace(discount=1.0)
    for steps in (30, 300, 3000):
        seconds = ours(queue, "horizon", steps)[1]
        print(f"the queue, {steps} steps: {1e6 * seconds / steps:.0f} µs a step", flush=True)


def risky_graph(size: int, rng: Generator) -> Model:
    """A random graph in which one state in a hundred ends the run: in the goal, or in failure."""
    ends = size // 100
    state, _ = families.pairs(np.arange(size), 3)
    nexts = rng.integers(0, size + ends, (len(state), 3))
    nexts = np.where(nexts < size, nexts, size + nexts % 2)
    chances = rng.random(nexts.shape)
    # Each choice has a small risk, so that the graph alone decides nothing.
    nexts, chances = np.c_[nexts, np.full(len(state), size)], np.c_[chances, chances[:, 0] / 100]
    return families.from_rows(size + 2, state, nexts, chances, 0, 1.0)


def ruin(size: int, rng: Generator) -> Model:
    """Bets of one, two or three units on nearly fair coins: a long walk between ruin and the goal."""
    state, action = families.pairs(np.arange(1, size), 3)
    nexts = np.c_[state - action - 1, state + action + 1].clip(0, size)
    win = rng.uniform(0.495, 0.5, len(state))
    return families.from_rows(size + 1, state, nexts, np.c_[1 - win, win], 0, 1.0)


def probabilities() -> Iterator[float]:
    questions: tuple[tuple[Family, int, str], ...] = (
        (families.frozen_lake, 2_500, "max"),
        (families.acyclic, 400_000, "max"),
        (families.acyclic, 400_000, "min"),
        (families.reach_probability, 40_000, "max"),
        (families.reach_probability, 40_000, "min"),
        (more_families.gambler, SIZES[more_families.gambler], "max"),
        (families.racetrack, 50_000, "max"),
        (families.small_components, 200_000, "min"),
        (risky_graph, 50_000, "max"),
        (ruin, 1_000, "max"),
    )
    for family, size, aim in questions:
        model = family(size, np.random.default_rng(0))._replace(discount=1.0)
        goal = rivals.terminal_states(model)[-1:]
        mdp = rivals.storm_mdp(model, goal)
        methods = rivals.storm_solvers(mdp, f'P{aim}=? [F "goal"]', rivals.storm_values)
        yield lap(f"{family.__name__}, {aim}", model, methods, "reach", goal[0], aim)


def storm_average(mdp: Any, query: Any, _precision: float) -> Any:
    return stormpy.model_checking(mdp, query)


def averages() -> Iterator[float]:
    for family in (
        families.inventory,
        families.savings,
        families.tandem_queue,
        families.bus_engine,
        families.forest,
        families.car_rental,
        more_families.job_search,
    ):
        model = undiscounted(family)
        mdp, aim, values = for_storm(model)
        solve = partial(storm_average, mdp, stormpy.parse_property(f"R{aim}=? [LRA]"))
        yield lap(family.__name__, model, [Method("Storm VI", solve, values)], "average")


if __name__ == "__main__":
    # QuantEcon warns that its methods for endless runs need a discount.
    warnings.filterwarnings("ignore", "infinite horizon")
    for name, race in (("horizon", horizons), ("reach", probabilities), ("average", averages)):
        if sys.argv[1] in ("all", name):
            ratios = list(race())
            met = [ratio for ratio in ratios if ratio < math.inf]
            print(f"{name}: geometric mean {statistics.geometric_mean(met):.2f}×,", end=" ")
            print(f"worst {min(met):.2f}×, {len(ratios) - len(met)} not confirmed by a peer\n")
