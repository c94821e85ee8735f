"""The softmax actor-critic and Q-learning in JAX: one step under `vmap`, in one compiled loop."""

import os
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

import harness
import lockstep

# XLA sizes its pool of threads by this, when the first array is made.
os.environ["PJRT_NPROC"] = "1"
jax.config.update("jax_platforms", "cpu")

THRESHOLDS, FOLLOWING, REWARDS, TERMINAL, STARTS, FEATURES = map(jnp.asarray, lockstep.task())
STATES, ACTIONS, _ = FOLLOWING.shape
IS_Q_LEARNING, RUNS, EPISODES, LIMIT = harness.integers("plan").tolist()
CRITIC, ACTOR, FEATURE_CRITIC, FEATURE_ACTOR, GAIN = harness.floats("actor_critic").tolist()
TABLE_STEP, FEATURE_STEP, EPSILON = harness.floats("q_learning").tolist()
# The critic is one more head, after the actions'.
HEADS = ACTIONS if IS_Q_LEARNING else ACTIONS + 1


class Run(NamedTuple):
    table: Array
    weights: Array
    bits: Array
    state: Array
    # The state's row of the table. Reading it after the update lets XLA update the table in place.
    row: Array
    age: Array
    episodes: Array
    steps: Array


def uniform(bits: Array) -> tuple[Array, Array]:
    bits ^= bits << 13
    bits ^= bits >> 17
    bits ^= bits << 5
    return bits, (bits >> 8).astype(jnp.float32) * 2.0**-24


def start(draw: Array) -> Array:
    return STARTS[(draw * len(STARTS)).astype(int)]


def odds(values: Array) -> Array:
    if IS_Q_LEARNING:
        ties = values == values.max()
        return EPSILON / ACTIONS + (1 - EPSILON) * ties / ties.sum()
    return jnp.exp(GAIN * (values[:ACTIONS] - values[:ACTIONS].max()))


def step(run: Run) -> Run:
    state, features = run.state, FEATURES[run.state]
    values = run.row + (run.weights * features).sum(axis=1)
    bits, draw = uniform(run.bits)
    totals = odds(values).cumsum()
    action = (totals[:-1] <= draw * totals[-1]).sum()
    bits, draw = uniform(bits)
    outcome = (THRESHOLDS[state, action] <= draw).sum()
    after, reward = FOLLOWING[state, action, outcome], REWARDS[state, action, outcome]

    ahead = run.table[after] + (run.weights * FEATURES[after]).sum(axis=1)
    taken = jnp.arange(HEADS) == action
    if IS_Q_LEARNING:
        error = reward + jnp.where(TERMINAL[after], 0, ahead.max()) - values[action]
        table_steps, feature_steps = TABLE_STEP * taken, FEATURE_STEP * taken
    else:
        error = reward + jnp.where(TERMINAL[after], 0, ahead[ACTIONS]) - values[ACTIONS]
        critic = jnp.arange(HEADS) == ACTIONS
        table_steps = ACTOR * taken + CRITIC * critic
        feature_steps = FEATURE_ACTOR * taken + FEATURE_CRITIC * critic
    table = run.table.at[state].add(error * table_steps)
    weights = run.weights + jnp.outer(error * feature_steps, features)

    ended = TERMINAL[after] | (run.age + 1 == LIMIT)
    bits, draw = uniform(bits)
    state, age = jnp.where(ended, start(draw), after), jnp.where(ended, 0, run.age + 1)
    steps = run.steps + (run.episodes < EPISODES)
    return Run(table, weights, bits, state, table[state], age, run.episodes + ended, steps)


def begin(seed: Array) -> Run:
    bits, draw = uniform(seed)
    table, weights = jnp.zeros((STATES, HEADS)), jnp.zeros((HEADS, FEATURES.shape[1]))
    zero = jnp.int32(0)
    return Run(table, weights, bits, start(draw), jnp.zeros(HEADS), zero, zero, zero)


def learn(seeds: Array) -> Array:
    """A run that is done goes on learning until all are, and those steps count as work."""
    runs = jax.vmap(begin)(seeds)
    runs = jax.lax.while_loop(lambda runs: (runs.episodes < EPISODES).any(), jax.vmap(step), runs)
    return jnp.append(runs.steps, RUNS * runs.steps.max())


def main() -> None:
    seeds = jnp.asarray(lockstep.seeds(RUNS))
    compiled = jax.jit(learn).lower(seeds).compile()
    harness.serve(lambda: compiled(seeds).block_until_ready(), lambda steps: steps)


if __name__ == "__main__":
    main()
