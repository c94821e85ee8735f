"""What the commands return."""

import base64
import csv
import html
import io
import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Floats, Integers
from ._listener import Listener
from ._model import Model

if TYPE_CHECKING:
    import pandas


def frame(data: Any, **options: Any) -> "pandas.DataFrame":
    import pandas

    table: pandas.DataFrame = pandas.DataFrame(data, **options)
    return table


def in_a_frame(page: str) -> str:
    """A whole page inside a notebook, whose styles it must not change."""
    style = "width:100%;height:48em;border:0;background:white"
    return f'<iframe sandbox srcdoc="{html.escape(page)}" style="{style}"></iframe>'


def _number(value: float | str | None) -> float | None:
    """JSON writes an infinite number as text."""
    return None if value is None else float(value)


class Result:
    """What all results share. Their parts are made when they are first wanted.

    A pickle holds all of them, and needs no model.
    """

    def __init__(self, answer: _core.Answer) -> None:
        self._answer = answer

    @cached_property
    def states(self) -> list[str]:
        """The name of each state, in the order of the arrays."""
        return self._answer.model().states()

    @cached_property
    def actions(self) -> list[str]:
        """The name of each action."""
        return self._answer.model().actions()

    @cached_property
    def summary(self) -> str:
        """What the command prints."""
        return self._answer.summary(Listener())

    @cached_property
    def pictures(self) -> dict[str, str]:
        """The SVG or HTML of each picture or page that `out` would get, by its file's name."""
        return dict(self._answer.pictures(Listener()))

    def to_frame(self) -> "pandas.DataFrame":
        """The main table. It needs pandas."""
        raise NotImplementedError

    def _by_state(self, data: Any, **options: Any) -> "pandas.DataFrame":
        return frame(data, index=self.states, **options).rename_axis("state")

    def __repr__(self) -> str:
        return self.summary.rstrip()

    def _repr_html_(self) -> str:
        parts = [f"<pre>{html.escape(self.summary)}</pre>"]
        for name, text in self.pictures.items():
            if name.endswith(".html"):
                return in_a_frame(text)
            source = "data:image/svg+xml;base64," + base64.b64encode(text.encode()).decode()
            parts.append(f'<img alt="{name}" src="{source}" style="max-width:100%">')
        return "\n".join(parts)

    def __getstate__(self) -> dict[str, Any]:
        kind = type(self)
        names = [name for name in dir(kind) if isinstance(getattr(kind, name), cached_property)]
        return {name: getattr(self, name) for name in names}


class _Described(Result):
    """A result whose smaller parts come from the command's JSON."""

    @cached_property
    def details(self) -> dict[str, Any]:
        """What the command prints with --json."""
        details: dict[str, Any] = json.loads(self._answer.json(Listener()))
        return details


class Solution(Result):
    """Optimal values and actions."""

    def __init__(self, answer: _core.Answer, is_a_minimum: bool) -> None:
        self._answer = answer
        self._is_a_minimum = is_a_minimum

    @cached_property
    def values(self) -> Floats:
        """The value of each state."""
        return np.asarray(self._answer.part("values"))

    @cached_property
    def policy(self) -> Integers:
        """The action to take in each state, or -1 where it is terminal."""
        return np.asarray(self._answer.part("policy"))

    @cached_property
    def error_bounds(self) -> Floats:
        """The proven bound on the error of each value."""
        return np.asarray(self._answer.part("error_bounds"))

    @cached_property
    def error_bound(self) -> float:
        """The largest of them."""
        return float(self._answer.part("error_bound"))

    @cached_property
    def start_value(self) -> float | None:
        """The mean value of the starts, if there are any."""
        return _number(self._answer.part("start_value"))

    @cached_property
    def _by_choice(self) -> tuple[tuple[Integers, Integers], Floats, NDArray[np.bool_], float]:
        worst = np.inf if self._is_a_minimum else -np.inf
        part = self._answer.part
        return self._answer.model().choices(), part("q"), part("optimal"), worst

    @property
    def q(self) -> Floats:
        """`q[s, a]`: the value of taking an action once, and then acting optimally.

        An action that a state lacks has the worst infinity. In a terminal state all have its value.
        """
        if "_q" not in self.__dict__:
            choices, values, _, worst = self._by_choice
            own = np.where(self.policy < 0, self.values, worst)
            self._q: Floats = np.repeat(own[:, None], len(self.actions), axis=1)
            self._q[choices] = values
        return self._q

    @property
    def optimal_actions(self) -> NDArray[np.bool_]:
        """Whether each action of each state ties with the best."""
        choices, _, are_optimal, _ = self._by_choice
        table = np.zeros((len(self.values), len(self.actions)), bool)
        table[choices] = are_optimal
        return table

    def to_frame(self) -> "pandas.DataFrame":
        """The value and the name of the action, a state a row."""
        names = np.array([*self.actions, None], object)
        return self._by_state({"value": self.values, "action": names[self.policy]})


class Evaluation(Result):
    """What a policy earns, beside the optimum."""

    @cached_property
    def values(self) -> Floats:
        """The policy's value in each state."""
        return np.asarray(self._answer.part("values"))

    @cached_property
    def regret(self) -> Floats | None:
        """By how much the optimum is better in each state, unless none could be found."""
        regret: Floats | None = self._answer.part("regret")
        return regret

    @cached_property
    def start_value(self) -> float | None:
        """The policy's mean value over the starts, if there are any."""
        return _number(self._answer.part("start_value"))

    @cached_property
    def optimal_start_value(self) -> float | None:
        """The same for the optimum."""
        return _number(self._answer.part("optimal_start_value"))

    @cached_property
    def error_bound(self) -> float:
        """The largest error of any value, the policy's or the optimum's."""
        return float(self._answer.part("error_bound"))

    def to_frame(self) -> "pandas.DataFrame":
        """The value and the regret, a state a row."""
        return self._by_state({"value": self.values, "regret": self.regret})


class Basis(Result):
    """The lowest eigenpairs of a model's Laplacian."""

    @cached_property
    def eigenvalues(self) -> Floats:
        """They ascend."""
        return np.asarray(self._answer.part("eigenvalues"))

    @cached_property
    def vectors(self) -> Floats:
        """A state a row, and a unit vector a column."""
        return np.asarray(self._answer.part("vectors"))

    @cached_property
    def eigenoptions(self) -> Integers:
        """The action of each option that was asked for, a state a row. It is -1 where one ends."""
        return np.asarray(self._answer.part("eigenoptions")).reshape(-1, len(self.states)).T

    def to_frame(self) -> "pandas.DataFrame":
        """The vectors."""
        return self._by_state(self.vectors)


class Quotient(Result):
    """The states that are alike, and the smaller model that they make."""

    @cached_property
    def block_of(self) -> Integers:
        """The block of each state, which is a state of `model`."""
        return np.asarray(self._answer.part("block_of"))

    @property
    def blocks(self) -> int:
        """Their number."""
        return int(self.block_of.max()) + 1

    @cached_property
    def model(self) -> Model:
        """The smaller model."""
        return Model(self._answer.part("quotient"))

    @cached_property
    def loss_bound(self) -> float:
        """The most that its policy loses, which is 0 without `epsilon`."""
        return float(self._answer.part("loss_bound"))

    def to_frame(self) -> "pandas.DataFrame":
        """The block, a state a row."""
        return self._by_state({"block": self.block_of})


class Fragments(_Described):
    """The regions of a model."""

    @cached_property
    def membership(self) -> Floats:
        """Each state's share in each fragment, a state a row."""
        return np.asarray(self._answer.part("membership"))

    @cached_property
    def child_membership(self) -> Floats | None:
        """The same for their children, if any were asked for."""
        shares: Floats | None = self._answer.part("child_membership")
        return shares

    @property
    def deeper_memberships(self) -> list[Floats]:
        """The same for each level below those."""
        return [np.array(level, np.float64) for level in self.details["deeper_memberships"]]

    @property
    def fragments(self) -> int:
        """Their number."""
        return int(self.membership.shape[1])

    @property
    def fragment_of(self) -> Integers:
        """The fragment in which each state has its largest share."""
        return np.asarray(self.membership.argmax(axis=1), np.int64)

    def to_frame(self) -> "pandas.DataFrame":
        """The shares."""
        return self._by_state(self.membership)


class Options(_Described):
    """Discovered options, which `plan` and `compare` take as they are."""

    @property
    def names(self) -> list[str]:
        """The name of each."""
        return [option["option"] for option in self.details["options"]]

    @property
    def policies(self) -> Integers:
        """The action of each option, a state a row. It is -1 where the option ends."""
        states = {name: place for place, name in enumerate(self.states)}
        actions = {name: place for place, name in enumerate(self.actions)}
        table = np.full((len(states), len(self.names)), -1, np.int64)
        for column, option in enumerate(self.details["options"]):
            for state, action in option["actions"].items():
                table[states[state], column] = actions[action]
        return table

    def _rows(self) -> list[tuple[str, str, str]]:
        found = self.details["options"]
        return [(it["option"], *pair) for it in found for pair in it["actions"].items()]

    def _as_file(self) -> bytes:
        text = io.StringIO()
        rows = [("option", "state", "action"), *self._rows()]
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
        return text.getvalue().encode()

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each option and each state in which it acts."""
        return frame(self._rows(), columns=["option", "state", "action"])


class Plan(_Described):
    """What a hierarchy or a set of options loses and saves."""

    @property
    def values(self) -> Floats:
        """What the plan earns from each state, or NaN where the root is not planned."""
        return np.array([row["value"] for row in self.details["states"]], np.float64)

    @property
    def start_value(self) -> float | None:
        """Its mean over the starts, if there are any."""
        return _number(self.details["start_value"])

    @property
    def optimal_start_value(self) -> float | None:
        """The same for the model's own optimum."""
        return _number(self.details["optimal_start_value"])

    @property
    def sweeps(self) -> int | None:
        """The sweeps of value iteration at the root, unless there are too many to count."""
        sweeps: int | None = self.details["sweeps"]
        return sweeps

    @property
    def flat_sweeps(self) -> int | None:
        """The same with the model's actions alone."""
        sweeps: int | None = self.details["flat_sweeps"]
        return sweeps

    @property
    def tasks(self) -> list[dict[str, Any]]:
        """Each task's name, states, blocks and the verdict on its abstraction."""
        return list(self.details["tasks"])

    def to_frame(self) -> "pandas.DataFrame":
        """The value, the loss and what the root calls, a state a row."""
        return frame(self.details["states"]).set_index("state").assign(value=self.values)


class Comparison(_Described):
    """What sped up learning. A notebook shows its page."""

    @property
    def results(self) -> dict[str, dict[str, Any]]:
        """The row of each contender, by its name."""
        return {row["features"]: row for row in self.details["results"]}

    @property
    def conclusion(self) -> str:
        """What the intervals show, in words."""
        return str(self.details["conclusion"])

    @property
    def optimal_return(self) -> float | None:
        """The best that the step limit allows."""
        return _number(self.details["optimal_return"])

    def to_frame(self) -> "pandas.DataFrame":
        """A contender a row."""
        return frame(self.details["results"]).set_index("features")
