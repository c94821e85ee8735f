"""The softmax actor-critic and Q-learning as numba loops, one run after another.

The sizes and settings are globals, which numba compiles as constants.
"""

from typing import TypeVar, cast

import numba
import numpy as np

import harness
import lockstep
from lockstep import Floats

THRESHOLDS, FOLLOWING, REWARDS, TERMINAL, STARTS, FEATURES = lockstep.task()
STATES, ACTIONS, OUTCOMES = FOLLOWING.shape
WIDTH = FEATURES.shape[1]
IS_Q_LEARNING, RUNS, EPISODES, LIMIT = harness.integers("plan")
CRITIC, ACTOR, FEATURE_CRITIC, FEATURE_ACTOR, GAIN = harness.floats("actor_critic").astype("f4")
TABLE_STEP, FEATURE_STEP, EPSILON = harness.floats("q_learning").astype("f4")
ZERO = np.float32(0)

Function = TypeVar("Function")


def jit(function: Function) -> Function:
    liberties = {"reassoc", "contract", "afn", "nsz", "arcp"}
    return cast(Function, numba.njit(function, fastmath=liberties, error_model="numpy"))


@jit
def uniform(bits: np.uint32) -> tuple[np.uint32, np.float32]:
    bits = np.uint32(bits ^ (bits << np.uint32(13)))
    bits = np.uint32(bits ^ (bits >> np.uint32(17)))
    bits = np.uint32(bits ^ (bits << np.uint32(5)))
    return bits, np.float32(bits >> np.uint32(8)) * np.float32(2.0**-24)


@jit
def move(state: int, action: int, draw: np.float32) -> tuple[int, np.float32]:
    outcome = 0
    for other in range(OUTCOMES - 1):
        outcome += THRESHOLDS[state, action, other] <= draw
    return FOLLOWING[state, action, outcome], REWARDS[state, action, outcome]


@jit
def estimate(table: Floats, weights: Floats, state: int, head: int) -> np.float32:
    total: np.float32 = table[state, head]
    for feature in range(WIDTH):
        total += weights[head, feature] * FEATURES[state, feature]
    return total


@jit
def nudge(weights: Floats, state: int, head: int, step: np.float32) -> None:
    for feature in range(WIDTH):
        weights[head, feature] += step * FEATURES[state, feature]


@jit
def actor_critic(bits: np.uint32) -> int:
    """The critic is one more head, after the actions'."""
    table = np.zeros((STATES, ACTIONS + 1), np.float32)
    weights = np.zeros((ACTIONS + 1, WIDTH), np.float32)
    odds, steps = np.zeros(ACTIONS, np.float32), 0
    for _ in range(EPISODES):
        bits, draw = uniform(bits)
        state = STARTS[int(np.float64(draw) * len(STARTS))]
        for _ in range(LIMIT):
            largest, total, action = np.float32(-np.inf), ZERO, 0
            for other in range(ACTIONS):
                odds[other] = estimate(table, weights, state, other)
                largest = max(largest, odds[other])
            for other in range(ACTIONS):
                total += np.exp(GAIN * (odds[other] - largest))
                odds[other] = total
            bits, draw = uniform(bits)
            for other in range(ACTIONS - 1):
                action += odds[other] <= draw * total
            bits, draw = uniform(bits)
            after, reward = move(state, action, draw)
            ahead = ZERO if TERMINAL[after] else estimate(table, weights, after, ACTIONS)
            error = reward + ahead - estimate(table, weights, state, ACTIONS)
            table[state, ACTIONS] += CRITIC * error
            table[state, action] += ACTOR * error
            nudge(weights, state, ACTIONS, FEATURE_CRITIC * error)
            nudge(weights, state, action, FEATURE_ACTOR * error)
            state = after
            steps += 1
            if TERMINAL[state]:
                break
    return steps


@jit
def choose(values: Floats, draw: np.float32) -> int:
    """ε-greedy, with ties broken evenly."""
    if draw < EPSILON:
        return int(min(ACTIONS - 1, draw / EPSILON * ACTIONS))
    best, ties = values[0], 0
    for action in range(1, ACTIONS):
        best = max(best, values[action])
    for action in range(ACTIONS):
        ties += values[action] == best
    skipped = min(ties - 1, int((draw - EPSILON) / (1 - EPSILON) * ties))
    chosen = seen = 0
    for action in range(ACTIONS - 1):
        seen += values[action] == best
        chosen += seen <= skipped
    return chosen


@jit
def q_learning(bits: np.uint32) -> int:
    table = np.zeros((STATES, ACTIONS), np.float32)
    weights = np.zeros((ACTIONS, WIDTH), np.float32)
    values, steps = np.zeros(ACTIONS, np.float32), 0
    for _ in range(EPISODES):
        bits, draw = uniform(bits)
        state = STARTS[int(np.float64(draw) * len(STARTS))]
        for other in range(ACTIONS):
            values[other] = estimate(table, weights, state, other)
        for _ in range(LIMIT):
            bits, draw = uniform(bits)
            action = choose(values, draw)
            bits, draw = uniform(bits)
            after, reward = move(state, action, draw)
            value, best = values[action], np.float32(-np.inf)
            for other in range(ACTIONS):
                values[other] = estimate(table, weights, after, other)
                best = max(best, values[other])
            error = reward + (ZERO if TERMINAL[after] else best) - value
            table[state, action] += TABLE_STEP * error
            nudge(weights, state, action, FEATURE_STEP * error)
            # The update changed no other action's value.
            values[action] = estimate(table, weights, after, action)
            state = after
            steps += 1
            if TERMINAL[state]:
                break
    return steps


def main() -> None:
    learn = q_learning if IS_Q_LEARNING else actor_critic
    seeds = lockstep.seeds(RUNS)
    learn(seeds[0])
    harness.serve(lambda: [learn(seed) for seed in seeds], lambda runs: [*runs, sum(runs)])


if __name__ == "__main__":
    main()
