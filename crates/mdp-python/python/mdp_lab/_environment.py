"""Any model as a Gymnasium environment."""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

from ._arrays import Integers
from ._model import Model


class Environment(gymnasium.Env[Any, Any]):
    """Samples a model. Without a start, episodes begin in any state that is not terminal.

    `info["action_mask"]` marks the actions that the state offers. Any other is taken as the first
    that it does offer, so an agent can earn no more than the model allows.
    """

    def __init__(self, model: Model, objective: str = "max") -> None:
        if objective not in ("max", "min"):
            raise ValueError(f'objective cannot be {objective!r}: give "max" or "min"')
        states, self._actions, _ = model._core.size()
        weights = model.start
        if not weights.any():
            weights[model._core.choices()[0]] = 1
        if not weights.any():
            raise ValueError("the model has no action")
        self.model = model
        self.observation_space = gymnasium.spaces.Discrete(states)
        self.action_space = gymnasium.spaces.Discrete(self._actions)
        self._sign = 1.0 if objective == "max" else -1.0
        self._start_sums = np.cumsum(weights)
        self._state: int | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        draw = self.np_random.random() * self._start_sums[-1]
        self._state = int(np.searchsorted(self._start_sums, draw, side="right"))
        return self._state, self._info(self._state)

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self._state is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        taken = self._taken(self._state, action)
        if taken < 0:
            return self._state, 0.0, True, False, self._info(self._state)
        draw = self.np_random.random()
        outcomes = self.model._core.outcomes(self._state, taken)
        for outcome in outcomes:
            draw -= outcome[0]
            if draw < 0:
                break
        _, self._state, reward, has_ended = outcome
        return self._state, self._sign * reward, has_ended, False, self._info(self._state)

    def policy_of(self, agent: Callable[[int], Any]) -> Integers:
        """The action that this environment takes for `agent(observation)`, in each state.

        Give it to `evaluate`. It is -1 in terminal states, where the agent is not asked.
        """
        core = self.model._core
        states = range(len(self._start_sums))
        actions = [self._taken(s, agent(s)) if core.offers(s) else -1 for s in states]
        return np.array(actions, np.int64)

    def _taken(self, state: int, action: Any) -> int:
        if action not in range(self._actions):
            raise ValueError(f"the action {action!r} is not one of {self.action_space}")
        offered = self.model._core.offers(state)
        return int(action) if action in offered else offered[0] if offered else -1

    def _info(self, state: int) -> dict[str, Any]:
        mask = np.zeros(self._actions, np.int8)
        mask[self.model._core.offers(state)] = 1
        return {"action_mask": mask}
