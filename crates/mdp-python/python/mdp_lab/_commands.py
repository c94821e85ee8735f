"""The commands on a model. Each takes a Model, a path or a built-in, and the `ModelOptions`."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Unpack

import numpy as np

from . import _arrays, _core, _learners
from ._frames import as_file
from ._learners import Contender, Learner
from ._model import Model, ModelOptions, Path, prepare
from ._results import Basis, Comparison, Evaluation, Fragments, Options, Plan, Quotient, Solution
from ._samples import name_of

Objective = Literal["max", "min"]


def solve(
    model: Model | Path,
    *,
    discount: float | None = None,
    horizon: int | None = None,
    reach: bool = False,
    average: bool = False,
    objective: Objective | None = None,
    tolerance: float | None = None,
    q_values: bool = False,
    out: Path | None = None,
    **model_options: Unpack[ModelOptions],
) -> Solution:
    """Find the optimal values and actions, with a proven bound on each error.

    By default a value is the total reward of a whole run. `horizon` counts only the first steps,
    `reach` gives the probability of a `goal`, and `average` the long-run reward a step. The result
    always has `q`; `q_values` adds them to its summary and to the files in the folder `out`.
    """
    keywords = {
        "discount": discount,
        "horizon": horizon,
        "reach": reach,
        "average": average,
        "objective": objective,
        "tolerance": tolerance,
        "q_values": q_values,
        "out": out,
    }
    core, listener = prepare(model, model_options, keywords)
    answer = _core.solve(core, keywords, listener)
    return Solution(answer, objective is not None and objective.lower() == "min")


def _entries(model: Model, policy: Any) -> tuple[Any, ...]:
    """The state, the action and the probability of each entry of a policy."""
    states, actions, _ = model._core.size()
    if isinstance(policy, Solution):
        if policy.states != model.states or policy.actions != model.actions:
            raise ValueError("the solution is of a model with other states or actions")
        policy = policy.policy
    elif isinstance(policy, Mapping):
        places = {name: place for place, name in enumerate(model.actions)}
        chosen = np.full(states, -1)
        for state, action in policy.items():
            if action is None:
                continue
            if name_of(action) not in places:
                raise ValueError(f"the model has no action {action!r}")
            chosen[model.index(state)] = places[name_of(action)]
        policy = chosen
    table = _arrays.floats("policy", policy)
    if table.shape == (states, actions):
        rows, columns = np.nonzero(table)
        chances = table[rows, columns]
    elif table.shape == (states,):
        chosen = _arrays.indices("policy", table, states)
        if chosen.min() < -1 or chosen.max() >= actions:
            raise ValueError(f"the policy's actions must be from 0 to {actions - 1}, or -1")
        rows = np.flatnonzero(chosen >= 0)
        columns, chances = chosen[rows], np.ones(len(rows))
    else:
        raise ValueError(
            f"the policy has the shape {table.shape}: give an action for each state, of {(states,)}, "
            f"or a probability for each state and action, of {(states, actions)}"
        )
    return rows.astype(np.uint32), columns.astype(np.uint32), chances


def evaluate(
    model: Model | Path,
    policy: Any,
    *,
    discount: float | None = None,
    horizon: int | None = None,
    reach: bool = False,
    average: bool = False,
    objective: Objective | None = None,
    tolerance: float | None = None,
    out: Path | None = None,
    **model_options: Unpack[ModelOptions],
) -> Evaluation:
    """Find what a stationary policy earns, and how far that is from the optimum.

    `policy` is "uniform", a file, a Solution, an array of an action for each state or of
    probabilities `[s, a]`, or a dictionary, Series or frame that names states and actions. The other
    keywords are those of `solve`.
    """
    keywords: dict[str, Any] = {
        "discount": discount,
        "horizon": horizon,
        "reach": reach,
        "average": average,
        "objective": objective,
        "tolerance": tolerance,
        "out": out,
    }
    core, listener = prepare(model, model_options, keywords)
    policy = as_file(policy, "action") or policy
    if not isinstance(policy, str | os.PathLike):
        keywords["entries"] = _entries(Model(core), policy)
    elif not (isinstance(policy, str) and policy.lower() == "uniform"):
        keywords["path"] = policy
    return Evaluation(_core.evaluate(core, keywords, listener))


def convert(model: Model | Path, output: Path, **model_options: Unpack[ModelOptions]) -> list[str]:
    """Write the model in the format of `output`'s extension, and return the paths of its files."""
    core, listener = prepare(model, model_options)
    return core.save(output, listener)


def basis(
    model: Model | Path,
    k: int | None = None,
    *,
    laplacian: Literal["normalized", "combinatorial", "directed"] = "normalized",
    weights: Literal["unit", "random-walk"] = "unit",
    eigenoptions: int | None = None,
    out: Path | None = None,
    **model_options: Unpack[ModelOptions],
) -> Basis:
    """Find the `k` lowest eigenpairs of the state graph's Laplacian, and any `eigenoptions`."""
    core, listener = prepare(model, model_options)
    keywords = {"k": k, "laplacian": laplacian, "weights": weights, "eigenoptions": eigenoptions}
    return Basis(_core.basis(core, {**keywords, "out": out}, listener))


def minimize(
    model: Model | Path,
    *,
    no_recoding: bool = False,
    epsilon: float | None = None,
    discount: float | None = None,
    out: Path | None = None,
    **model_options: Unpack[ModelOptions],
) -> Quotient:
    """Merge the states that are alike, into the smallest model that loses nothing.

    `no_recoding` matches actions by name too. `epsilon` also merges numbers that differ by that
    much, and bounds the loss at the `discount`.
    """
    core, listener = prepare(model, model_options)
    keywords = {"no_recoding": no_recoding, "epsilon": epsilon, "discount": discount, "out": out}
    return Quotient(_core.minimize(core, keywords, listener))


def _by_state(name: str, core: _core.Model, array: Any) -> _arrays.Floats | Path:
    """A file that names the states, or an array with a state a row."""
    if isinstance(array, str | os.PathLike):
        return array
    if file := as_file(array, name.split()[0]):
        return file
    states = core.size()[0]
    table = _arrays.floats(name, array)
    if table.ndim not in (1, 2) or len(table) != states:
        raise ValueError(
            f"{name} has the shape {table.shape}, but needs a row for each of {states} states"
        )
    return table.reshape(states, -1)


def fragment(
    model: Model | Path,
    fragments: int | Literal["auto"] = "auto",
    *,
    children: int | Sequence[int] = (),
    train_goals: int | None = None,
    values: Any = None,
    out: Path | None = None,
    **model_options: Unpack[ModelOptions],
) -> Fragments:
    """Find the regions, such as rooms, whose values rise and fall together.

    `children` splits each again, or with a list, level by level. They are fitted to the steps to
    `train_goals` goals, or to your own `values`: a file, or an array with a state a row and a task
    a column.
    """
    if values is not None and train_goals is not None:
        raise ValueError("give `values` or `train_goals`, not both")
    core, listener = prepare(model, model_options)
    count = None if fragments == "auto" else fragments
    levels = None if children is None else np.atleast_1d(children).tolist()
    keywords: dict[str, Any] = {"fragments": count, "children": levels, "out": out}
    if values is not None:
        table = _by_state("values", core, values)
        keywords["values" if isinstance(table, np.ndarray) else "path"] = table
    return Fragments(_core.fragment(core, {**keywords, "train_goals": train_goals}, listener))


def options(
    model: Model | Path,
    from_: Literal["fragments", "eigen", "bottlenecks"] = "fragments",
    *,
    count: int | None = None,
    children: int | None = None,
    out: Path | None = None,
    **model_options: Unpack[ModelOptions],
) -> Options:
    """Discover options: exits from fragments, eigenoptions, or ways to bottlenecks."""
    core, listener = prepare(model, model_options)
    keywords = {"from_": from_, "count": count, "children": children, "out": out}
    return Options(_core.options(core, keywords, listener))


def _hierarchy(given: Path | None) -> Path | bytes | None:
    """No path has several lines, so such a text is the TOML itself."""
    if not isinstance(given, str | os.PathLike | None):
        raise ValueError("a hierarchy is a TOML file, or its text")
    return given.encode() if isinstance(given, str) and "\n" in given else given


def _options(given: Options | Path | None) -> Path | bytes | None:
    if not isinstance(given, Options | str | os.PathLike | None):
        raise ValueError("options are a result of mdp_lab.options, or a file")
    return given._as_file() if isinstance(given, Options) else given


def plan(
    model: Model | Path,
    *,
    hierarchy: Path | None = None,
    options: Options | Path | None = None,
    discount: float | None = None,
    objective: Objective | None = None,
    out: Path | None = None,
    **model_options: Unpack[ModelOptions],
) -> Plan:
    """Plan with a `hierarchy`, which is a TOML file or its text, or with `options` beside the actions."""
    keywords: dict[str, Any] = {"discount": discount, "objective": objective, "out": out}
    core, listener = prepare(model, model_options, keywords)
    keywords |= {"hierarchy": _hierarchy(hierarchy), "options": _options(options)}
    return Plan(_core.plan(core, keywords, listener))


def _named(name: str, given: Any, convert: Callable[[str, Any], Any]) -> list[tuple[str, Any]]:
    """A word, a dictionary of your own or a list of both, as pairs. A word has None beside it."""
    pairs: list[tuple[str, Any]] = []
    for entry in given if isinstance(given, list | tuple) else [given]:
        if isinstance(entry, str):
            pairs += [(word.strip(), None) for word in entry.split(",")]
        elif isinstance(entry, Mapping):
            pairs += [(str(key), convert(str(key), value)) for key, value in entry.items()]
        elif entry is not None:
            raise ValueError(f'{name} takes words, a dictionary such as {{"mine": …}}, or a list')
    return pairs


def compare(
    model: Model | Path,
    *,
    features: str | Mapping[str, Any] | Sequence[str | Mapping[str, Any]] | None = None,
    options: str | Mapping[str, Any] | Sequence[str | Mapping[str, Any]] | None = None,
    hierarchy: Path | None = None,
    learners: Mapping[str, Contender | Callable[..., Learner]] | None = None,
    agent: Literal["q-learning", "actor-critic"] = "q-learning",
    option_learning: Literal["intra-option", "smdp"] = "intra-option",
    discount: float = 1.0,
    objective: Objective | None = None,
    runs: int | None = None,
    episodes: int | None = None,
    step_limit: int | None = None,
    dimension: int | None = None,
    out: Path | None = None,
    **model_options: Unpack[ModelOptions],
) -> Comparison:
    """Find out what speeds up learning, with each contender tuned alike.

    `features` holds words such as "laplacian", and dictionaries from a name to a file or an array with
    a state a row. `options` is alike, with files or results of `options`. `learners` are written in
    Python. If nothing is named, every built-in representation runs.
    """
    if not isinstance(learners, Mapping | None):
        raise ValueError('learners need names, as in learners={"mine": …}')
    core, listener = prepare(model, model_options, {"discount": discount})

    def own_features(name: str, given: Any) -> Any:
        return _by_state(f"features {name!r}", core, given)

    keywords = {
        "features": _named("features", features, own_features),
        "options": _named("options", options, lambda _, given: _options(given)),
        "hierarchy": _hierarchy(hierarchy),
        "learners": [_learners.describe(*pair) for pair in (learners or {}).items()],
        "agent": agent,
        "option_learning": option_learning,
        "discount": discount,
        "objective": objective,
        "runs": runs,
        "episodes": episodes,
        "step_limit": step_limit,
        "dimension": dimension,
        "out": out,
    }
    return Comparison(_core.compare(core, keywords, listener))
