"""More families of models, in the form of `families.py`."""

import math

import numpy as np
from numpy.random import Generator
from scipy import stats

from families import Ints, Model, from_rows, paid_for_reaching, pairs


def gambler(size: int, rng: Generator) -> Model:
    """Any stake on an unfair coin, until the purse is empty or full: the best chance of a full one."""
    purse, stake = pairs(np.arange(1, size), size // 2)
    allowed = stake < np.minimum(purse, size - purse)
    purse, stake = purse[allowed], stake[allowed] + 1
    heads = rng.uniform(0.35, 0.45)
    nexts = np.stack([purse + stake, purse - stake], axis=1)
    return paid_for_reaching(from_rows(size + 1, purse, nexts, [heads, 1 - heads], 0, 1.0), size)


def job_search(size: int, rng: Generator, discount: float = 0.99) -> Model:
    """Offers drift by a random walk. A worker takes one, or waits, and may later lose the job."""
    levels = size // 2
    state, takes = pairs(np.arange(2 * levels), 2)
    level, works = state % levels, (state >= levels) | (takes == 1)
    drift = np.arange(-10, 11)
    offers = np.clip(level[:, None] + drift * max(1, levels // 500), 0, levels - 1)
    keeps = np.where(works, 1 - rng.uniform(0.03, 0.07), 0)
    nexts = np.column_stack([offers, levels + level])
    chances = np.column_stack([np.outer(1 - keeps, stats.binom.pmf(drift + 10, 20, 0.5)), keeps])
    pay = np.where(works, np.exp(2 * level / levels), 3.0)
    return from_rows(2 * levels, state, nexts, chances, np.log(pay), discount)


def sailing(size: int, rng: Generator) -> Model:
    """A boat crosses a square under a shifting wind, which sets the cost of each heading."""
    side = math.isqrt(size // 8)
    state, heading = pairs(np.arange(8 * (side * side - 1)), 8)
    angle = np.minimum((heading - state) % 8, (state - heading) % 8)
    state, heading, angle = state[angle < 4], heading[angle < 4], angle[angle < 4]
    row = np.clip(state // 8 // side + np.array([0, 1, 1, 1, 0, -1, -1, -1])[heading], 0, side - 1)
    column = np.clip(
        state // 8 % side + np.array([1, 1, 0, -1, -1, -1, 0, 1])[heading], 0, side - 1
    )
    nexts = 8 * (side * row + column)[:, None] + (state[:, None] + np.arange(-1, 2)) % 8
    cost = (1 + angle) * np.where(heading % 2 == 1, math.sqrt(2), 1)
    return from_rows(8 * side * side, state, nexts, rng.dirichlet([20, 25, 20]), -cost, 1.0)


def free_grid(size: int, rng: Generator) -> Model:
    """A slippery grid with a goal in one corner, on which one move in twenty costs nothing."""
    side = math.isqrt(size)
    state, aim = pairs(np.arange(side * side - 1), 4)
    heading: Ints = (aim[:, None] + np.arange(4)) % 4
    row = np.clip(state[:, None] // side + np.array([0, 1, 0, -1])[heading], 0, side - 1)
    column = np.clip(state[:, None] % side + np.array([-1, 0, 1, 0])[heading], 0, side - 1)
    cost = 1.0 * (rng.random(len(state)) >= 0.05)
    return from_rows(side * side, state, side * row + column, [17, 1, 1, 1], -cost, 1.0)


def random_graph(size: int, rng: Generator, discount: float = 0.99) -> Model:
    """Each of three actions leads to three states anywhere."""
    state, _ = pairs(np.arange(size), 3)
    shape = (len(state), 3)
    nexts, chances = rng.integers(0, size, shape), rng.random(shape)
    return from_rows(size, state, nexts, chances, rng.random(len(state)), discount)


MORE_FAMILIES = {gambler: 1_500, job_search: 20_000, sailing: 50_000}
