"""Arrays as features, and learners in Python."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import mdp_lab
from mdp_lab import Contender, Linear, Model

BRIEF: dict[str, Any] = {"runs": 4, "episodes": 30}


class Follower:
    """Follows a policy, but takes a random action with the probability `noise`."""

    def __init__(self, rng: np.random.Generator, policy: Any, noise: float = 0) -> None:
        self.rng, self.policy, self.noise = rng, policy, noise

    def act(self, state: int, actions: tuple[int, ...]) -> int:
        is_random = self.rng.random() < self.noise
        return (
            actions[self.rng.integers(len(actions))] if is_random else self.greedy(state, actions)
        )

    def greedy(self, state: int, actions: tuple[int, ...]) -> int:
        return int(self.policy[state])

    def update(self, *step: Any) -> None:
        pass


def test_an_array_gives_the_results_of_its_file(corridor: Model, tmp_path: Path) -> None:
    basis = mdp_lab.basis(corridor, 3)
    frame = basis.to_frame()
    frame.to_csv(tmp_path / "v.csv")
    by_cell = frame.set_axis([tuple(map(int, name.split(","))) for name in frame.index])
    forms = (basis.vectors, frame[::-1], by_cell[::-1], frame.reset_index(), tmp_path / "v.csv")
    found = [mdp_lab.compare(corridor, features={"mine": it}, **BRIEF) for it in forms]
    assert len({it.results["mine"]["mean_return"] for it in found}) == 1
    restored = pickle.loads(pickle.dumps(found[0]))
    assert "mine" in restored.to_frame().index and "<iframe" in restored._repr_html_()
    for bad in (basis.vectors.T, basis.vectors * np.nan):
        with pytest.raises(ValueError, match="mine"):
            mdp_lab.compare(corridor, features={"mine": bad}, **BRIEF)


def test_discovered_options_are_contenders(corridor: Model) -> None:
    exits = mdp_lab.options(corridor, count=2)
    compared = mdp_lab.compare(corridor, options=["eigen", {"exits": exits}], **BRIEF)
    assert {"options:eigen", "options:exits", "options:random"} <= compared.results.keys()


def test_the_optimal_policy_earns_the_optimum_where_some_states_are_out_of_reach() -> None:
    # No run visits state 0, so the comparison numbers the others anew.
    P = np.eye(4)[[[0, 1, 3, 3], [0, 2, 1, 3]]]
    model = Model.from_arrays(P, [[0, 0], [-1, -2], [-3, -1], [0, 0]], start=1)
    policy = mdp_lab.solve(model).policy
    compared = mdp_lab.compare(model, learners={"best": lambda rng: Follower(rng, policy)}, **BRIEF)
    row = compared.results["best"]
    assert row["mean_return"] == row["final_return"] == compared.optimal_return == -5
    assert row["effect"] == "helped"


def test_settings_are_tuned_and_results_follow_only_the_seed(corridor: Model) -> None:
    policy = mdp_lab.solve(corridor).policy
    noisy = Contender(lambda rng, noise: Follower(rng, policy, noise), {"noise": Linear(0.1, 1)})

    def row(**keywords: Any) -> dict[str, Any]:
        compared = mdp_lab.compare(corridor, learners={"noisy": noisy}, **BRIEF, **keywords)
        return compared.results["noisy"]

    first, second, other = row(threads=1), row(threads=2), row(seed=1)
    assert first == second != other
    # The shortest way takes 6 steps, and an untuned noise of 0.55 would more than double that.
    assert -9 < first["mean_return"] < -6


@pytest.mark.parametrize("method", ["__init__", "act", "update", "greedy"])
def test_an_exception_in_a_learner_reaches_the_caller(corridor: Model, method: str) -> None:
    def fail(*arguments: Any) -> None:
        raise ZeroDivisionError("mine")

    faulty, policy = type("Faulty", (Follower,), {method: fail}), mdp_lab.solve(corridor).policy
    with pytest.raises(ZeroDivisionError, match="mine"):
        mdp_lab.compare(corridor, learners={"x": lambda rng: faulty(rng, policy)}, **BRIEF)


def test_a_learner_must_choose_an_action_and_have_a_name_of_its_own(corridor: Model) -> None:
    def lost(rng: np.random.Generator) -> Follower:
        return Follower(rng, [9] * 20)

    with pytest.raises(ValueError, match="chose 9"):
        mdp_lab.compare(corridor, learners={"lost": lost}, **BRIEF)
    with pytest.raises(ValueError, match="that name"):
        mdp_lab.compare(corridor, learners={"table": lost}, **BRIEF)


def test_a_learner_may_call_the_package(corridor: Model) -> None:
    def planner(rng: np.random.Generator) -> Follower:
        mdp_lab.basis(corridor, 2)
        return Follower(rng, mdp_lab.solve(corridor).policy)

    compared = mdp_lab.compare(corridor, learners={"planner": planner}, threads=1, **BRIEF)
    assert compared.results["planner"]["mean_return"] == compared.optimal_return
