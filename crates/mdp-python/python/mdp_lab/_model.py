"""Models, and the options that change them."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict, Unpack

import numpy as np

from . import _arrays, _core, _frames, _samples
from ._arrays import Floats
from ._listener import Listener

if TYPE_CHECKING:
    from ._environment import Environment

Path = str | os.PathLike[str]
State = str | int | tuple[int, ...]


class ModelOptions(TypedDict, total=False):
    """The keywords that every command takes: the options of a model, and `threads`.

    A state is given by its name, so a maze's cell is `(3, 4)` or "3,4". Several go in a list.
    """

    format: Literal["csv", "log", "gymnasium", "prism", "drn", "stored", "maze"]
    goal: State | Sequence[State]
    start: State | Sequence[State]
    slip: float
    pit_reward: float
    labels: Path
    rewards: Path | Sequence[Path]
    reward_structure: str
    count_steps: bool
    variables: Any
    plot: str | Sequence[str]
    facet: str | Sequence[str]
    seed: int
    threads: int


def _states(keyword: str, given: Any) -> list[str]:
    """A tuple is one state, such as a cell. Any other collection holds several."""
    are_several = isinstance(given, list | set | frozenset | range) or np.ndim(given) > 0
    several = given if are_several and not isinstance(given, tuple) else [given]
    names = [_samples.name_of(state) for state in several]
    # A mask or a vector of weights would pass for the states 0 and 1.
    if len(set(names)) < len(names) or any(isinstance(it, bool | np.bool_) for it in several):
        raise ValueError(
            f"{keyword} names states, each once, and takes no mask or weights; "
            "give np.array(model.states)[mask]"
        )
    return names


def _words(given: Any) -> list[str]:
    return [word.strip() for word in given.split(",")] if isinstance(given, str) else list(given)


def _for_the_core(options: Mapping[str, Any]) -> dict[str, Any]:
    if unknown := options.keys() - ModelOptions.__annotations__.keys():
        raise TypeError(f"there is no keyword {min(unknown)!r}")
    plain = {name: value for name, value in options.items() if value is not None}
    plain.pop("threads", None)
    for name in plain.keys() & {"goal", "start"}:
        plain[name] = _states(name, plain[name])
    for name in plain.keys() & {"plot", "facet"}:
        plain[name] = _words(plain[name])
    if isinstance(plain.get("rewards"), str | os.PathLike):
        plain["rewards"] = [plain["rewards"]]
    if "variables" in plain:
        given = _frames.as_file(plain["variables"], "variables") or plain["variables"]
        plain["variables"] = given if isinstance(given, str | os.PathLike) else ",".join(given)
    return plain


def prepare(
    model: "Model | Path", options: Mapping[str, Any], question: dict[str, Any] | None = None
) -> tuple[_core.Model, Listener]:
    """The model with these `options`, and a listener for the call on it."""
    listener = Listener(options.get("threads"))
    plain = _for_the_core(options) if options else {}
    if isinstance(model, Model):
        return model._core.changed(plain, listener) if plain else model._core, listener
    if not isinstance(model, str | os.PathLike):
        raise ValueError(
            f"a model is a Model, a path or a built-in, not a {type(model).__name__}; "
            "see Model.from_arrays, Model.from_gymnasium and Model.from_log"
        )
    return _core.load(model, plain, question, listener), listener


def load(model: "Model | Path", **options: Unpack[ModelOptions]) -> "Model":
    """Read a file in any format, or a built-in such as "builtin:taxi". Given a Model, change a copy."""
    return Model(prepare(model, options)[0])


def _restored(*pickled: Any) -> "Model":
    return Model(_core.unpickled(pickled))


class Model:
    """A finite Markov decision process. It never changes, and threads may share it.

    Arrays of results follow the order of `states` and `actions`.
    """

    def __init__(self, core: _core.Model) -> None:
        if not isinstance(core, _core.Model):
            raise ValueError("make a Model with mdp_lab.load, Model.from_arrays or the like")
        self._core = core

    @classmethod
    def from_arrays(cls, P: Any, R: Any, *, start: Any = None) -> Self:
        """From pymdptoolbox's layout: `P[a, s, s']`, dense or a list of SciPy matrices.

        `R` is `R[s, a]`, `R[a, s, s']` or `R[s]`. A reward of -inf or a row of zeros forbids an
        action, and a state whose rows and rewards are all 0 is terminal. `start` is a state, or a
        weight for each.
        """
        return cls(_arrays.from_toolbox(P, R))._starting(start)

    @classmethod
    def from_quantecon(
        cls, R: Any, Q: Any, s_indices: Any = None, a_indices: Any = None, *, start: Any = None
    ) -> Self:
        """From the arguments of QuantEcon's `DiscreteDP`, less its discount.

        They are `R[s, a]` and `Q[s, a, s']` or, with the indices, an entry of `R` and a row of `Q`
        for each state-action pair. `Q` may then be sparse.
        """
        return cls(_arrays.from_quantecon(R, Q, s_indices, a_indices))._starting(start)

    @classmethod
    def from_gymnasium(cls, env: Any) -> Self:
        """From `env.unwrapped.P`, with its start. It knows no time limit.

        A wrapper that may change moves or rewards is refused.
        """
        name = getattr(getattr(env, "spec", None), "id", "the environment")
        return cls(_core.from_bytes(name, "gymnasium", _samples.table_of(env), Listener()))

    @classmethod
    def from_log(cls, frame: Any) -> Self:
        """Estimate a model from a pandas or polars frame with a sample a row.

        Its columns are `state`, `action`, `reward`, `next_state`, and optionally `terminated` or
        `done`. Only the states that occur are in the model, so look them up with `index`.
        """
        return cls(_core.from_bytes("the log", "log", _frames.text_of(frame), Listener()))

    @classmethod
    def explore(
        cls, env: Any, steps: int, seed: int = 0, *, key: Callable[[Any], Any] | None = None
    ) -> Self:
        """Estimate a model from so many random steps in a Gymnasium environment.

        `key` turns an observation into a state: a number, a tuple of them or a text. It is needed
        unless observations are discrete. Starts weigh as often as they were seen.
        """
        log, starts = _samples.explore(env, steps, seed, key)
        model = cls(_core.from_bytes("the samples", "log", log, Listener()))
        weights = np.zeros(len(model.states))
        for name, count in starts.items():
            weights[model.index(name)] += count
        return model._starting(weights)

    def _starting(self, start: Any) -> Self:
        if start is None:
            return self
        count = self._core.size()[0]
        if np.ndim(start) == 0:
            start = np.arange(count) == self.index(start)
        weights = _arrays.floats("start", start)
        if weights.shape != (count,) or not weights.any():
            raise ValueError(f"start must be a state, or {count} weights that are not all 0")
        return type(self)(self._core.starting(weights))

    @cached_property
    def states(self) -> list[str]:
        """The name of each state."""
        return self._core.states()

    @cached_property
    def actions(self) -> list[str]:
        """The name of each action."""
        return self._core.actions()

    @property
    def start(self) -> Floats:
        """The probability that a run starts in each state. All are 0 if there is no start."""
        return self._core.starts()

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.states)}

    def index(self, state: State) -> int:
        """The position of the state that has this name, such as "worn", `7` or `(3, 4)`."""
        name = _samples.name_of(state)
        if name not in self._places:
            raise ValueError(f"the model has no state {state!r}")
        return self._places[name]

    def save(self, path: Path) -> list[str]:
        """Write the model in the format of the extension, and return the paths of its files."""
        return self._core.save(path, Listener())

    def to_gymnasium(self, *, objective: Literal["max", "min"] = "max") -> "Environment":
        """The model as an environment, whose observations and actions are positions.

        With `objective="min"` it pays the negatives of the costs. It has no time limit.
        """
        from ._environment import Environment

        return Environment(self, objective)

    def __repr__(self) -> str:
        states, actions, transitions = self._core.size()
        size = f"{states} states, {actions} actions, {transitions} transitions"
        return f"<Model {self._core.name()!r}: {size}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, self._core.pickled()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self
