"""Learners that are written in Python, as contenders of `compare`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np


class Learner(Protocol):
    """One run's learner. States and actions are positions in the model's lists.

    If it also has `greedy(state, actions)`, that policy is evaluated exactly. Otherwise every row of
    the comparison is judged by its latest episodes.
    """

    def act(self, state: int, actions: tuple[int, ...], /) -> int:
        """Choose one of the `actions` that `state` offers."""

    def update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool, /
    ) -> object:
        """Learn from one step. Costs come as negative rewards.

        A time-out is not `terminated`. After a step that is, `next_state` means nothing.
        """


class Linear(NamedTuple):
    """A setting whose candidates spread evenly from `low` to `high`."""

    low: float
    high: float


class Logarithmic(NamedTuple):
    """A positive setting whose logarithm spreads evenly, as suits a step size."""

    low: float
    high: float


@dataclass(frozen=True)
class Contender:
    """A way to make learners, and the settings that each run tunes as it does the table's.

    `make(rng, **settings)` gets a NumPy generator, from which all its randomness must come.
    """

    make: Callable[..., Learner]
    tune: Mapping[str, Linear | Logarithmic] = field(default_factory=dict)


def describe(name: str, contender: Contender | Callable[..., Learner]) -> tuple[Any, ...]:
    """A contender as the compiled part takes it."""
    full = contender if isinstance(contender, Contender) else Contender(contender)
    if not all(isinstance(axis, Linear | Logarithmic) for axis in full.tune.values()):
        raise ValueError(f"each setting of {name!r} must be Linear(…) or Logarithmic(…)")

    def make(settings: list[float], seed: int) -> Learner:
        named = dict(zip(full.tune, settings, strict=True))
        return full.make(np.random.default_rng(seed), **named)

    axes = [(key, *axis, isinstance(axis, Logarithmic)) for key, axis in full.tune.items()]
    return name, make, axes
