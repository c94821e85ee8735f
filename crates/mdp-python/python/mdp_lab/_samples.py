"""Gymnasium's tables and roll-outs, as the text that the command would read."""

import csv
import io
import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np


def _numbered(entries: Any) -> Iterable[tuple[Any, Any]]:
    return entries.items() if isinstance(entries, Mapping) else enumerate(entries)


# The wrappers that have a `step` of their own, and still change no move and no reward.
_HARMLESS = (
    "TimeLimit",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "Record",
    "Render",
    "HumanRendering",
)


def _rules_outside_the_table(env: Any) -> list[str]:
    rules = []
    while hasattr(env, "class_name"):
        kinds = [kind.__name__ for kind in type(env).__mro__]
        if "ObservationWrapper" not in kinds and not kinds[0].startswith(_HARMLESS):
            rules.append(f"the wrapper {kinds[0]}")
        env = env.env
    if getattr(env, "fickle_passenger", False):
        rules.append("the fickle passenger")
    return rules


def table_of(env: Any) -> bytes:
    rules = _rules_outside_the_table(env)
    env = getattr(env, "unwrapped", env)
    table = env if isinstance(env, Mapping) else getattr(env, "P", None)
    if table is None:
        raise ValueError(
            f"{env} has no transition table (env.unwrapped.P); sample it with Model.explore"
        )
    if rules:
        raise ValueError(
            f"the table knows nothing of {' and '.join(rules)}; sample the environment with "
            "Model.explore or, if a wrapper changes no move and no reward, give env.unwrapped"
        )
    try:
        # JSON has no NumPy numbers, so each becomes a plain one.
        rows = {
            int(state): {
                int(action): [[float(p), int(to), float(r), bool(done)] for p, to, r, done in row]
                for action, row in _numbered(actions)
            }
            for state, actions in _numbered(table)
        }
    except (TypeError, ValueError) as error:
        raise ValueError(
            "the table does not map numbered states and actions to lists of "
            f"(probability, next_state, reward, done): {error}"
        ) from None
    start = getattr(env, "initial_state_distrib", None)
    starts = None if start is None else [float(share) for share in start]
    return json.dumps({"P": rows, "start": starts}).encode()


def name_of(state: Any) -> str:
    """The name of a state: `3` for a number, and `3,1,0` for a tuple or an array of them."""
    if hasattr(state, "tolist"):
        state = state.tolist()
    if isinstance(state, Mapping):
        state = [state[key] for key in sorted(state)]
    if isinstance(state, tuple | list):
        return ",".join(map(name_of, state))
    if isinstance(state, bool) or (isinstance(state, float) and state.is_integer()):
        return str(int(state))
    return str(state)


def _is_discrete(observation: Any) -> bool:
    if isinstance(observation, tuple | list):
        return all(map(_is_discrete, observation))
    array = np.asarray(observation)
    return array.dtype.kind in "biuU" or (array.dtype.kind == "f" and bool(np.all(array % 1 == 0)))


def explore(
    env: Any, steps: int, seed: int, key: Callable[[Any], Any] | None
) -> tuple[bytes, Counter[str]]:
    """A log of random actions, and how often each state began an episode."""
    space = env.action_space
    if not (hasattr(space, "n") and hasattr(space, "start") and np.ndim(space.n) == 0):
        raise ValueError(f"the actions must be Discrete, not {space}")
    if not isinstance(steps, int | np.integer) or steps < 1:
        raise ValueError(f"steps cannot be {steps}: give a whole number from 1")

    def state_of(observation: Any) -> str:
        if key is None and not _is_discrete(observation):
            raise ValueError(
                f"the observation {observation!r} is not discrete; give a `key` that turns it into "
                "a number, a tuple or a text"
            )
        return name_of(observation if key is None else key(observation))

    # The environment and the actions must not share a stream, or they would move together.
    env_seed, action_seed = np.random.SeedSequence(seed).generate_state(2)
    actions = np.random.default_rng(action_seed).integers(space.n, size=steps) + space.start
    text = io.StringIO()
    log = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    log.writerow(["state", "action", "reward", "next_state", "terminated"])
    starts: Counter[str] = Counter()
    state = None
    for step, action in enumerate(map(int, actions)):
        if state is None:
            state = state_of(env.reset(seed=int(env_seed) if step == 0 else None)[0])
            starts[state] += 1
        observation, reward, terminated, truncated, _ = env.step(action)
        following = state_of(observation)
        log.writerow([state, action, float(reward), following, int(terminated)])
        state = None if terminated or truncated else following
    return text.getvalue().encode(), starts
