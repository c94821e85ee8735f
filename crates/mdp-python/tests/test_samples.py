"""Gymnasium and data frames, against roll-outs."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import pandas
import polars
import pytest
from gymnasium.utils.env_checker import check_env

import mdp_lab
from mdp_lab import Model


def assert_earns(env: Any, policy: Any, value: float | None, episodes: int = 2000) -> None:
    returns = []
    for episode in range(episodes):
        state, total, is_over = env.reset(seed=0 if episode == 0 else None)[0], 0.0, False
        while not is_over:
            state, reward, terminated, truncated, _ = env.step(int(policy[state]))
            total, is_over = total + reward, terminated or truncated
        returns.append(total)
    error = np.std(returns) / np.sqrt(episodes)
    assert value == pytest.approx(np.mean(returns), abs=4 * error + 1e-6)


@pytest.mark.parametrize("name", ["FrozenLake-v1", "Taxi-v4", "CliffWalkingSlippery-v1"])
def test_a_policy_earns_in_gymnasium_what_we_say(name: str) -> None:
    env = gymnasium.make(name, max_episode_steps=60)
    model = Model.from_gymnasium(env)
    policy = mdp_lab.solve(model, discount=0.99).policy
    value = mdp_lab.evaluate(model, policy, horizon=60).start_value
    assert_earns(env, policy, value, episodes=500)
    assert_earns(gymnasium.wrappers.TimeLimit(model.to_gymnasium(), 60), policy, value, 500)


@pytest.mark.parametrize("name", ["machine.csv", "rooms.txt"])
def test_the_environment_passes_gymnasiums_check(fixtures: Path, name: str) -> None:
    check_env(mdp_lab.load(fixtures / name).to_gymnasium(), skip_render_check=True)


def test_an_action_that_is_not_offered_is_scored_as_it_is_taken(fixtures: Path) -> None:
    model = mdp_lab.load(fixtures / "machine.csv", start="new")
    env, sell = model.to_gymnasium(), model.actions.index("sell")
    value = mdp_lab.evaluate(model, env.policy_of(lambda _: sell), horizon=30).start_value
    assert_earns(gymnasium.wrappers.TimeLimit(env, 30), [sell] * 3, value)


def test_exploring_estimates_the_table() -> None:
    env = gymnasium.make("FrozenLake-v1")
    exact = mdp_lab.solve(Model.from_gymnasium(env), discount=0.9)
    model = Model.explore(env, 100_000, seed=1)
    estimate = mdp_lab.solve(model, discount=0.9)
    assert estimate.start_value == pytest.approx(exact.start_value, rel=0.25)
    assert estimate.values[model.index(14)] == pytest.approx(exact.values[14], rel=0.1)


def test_exploring_follows_the_seed_and_the_key() -> None:
    def blackjack(seed: int) -> list[float]:
        model = Model.explore(gymnasium.make("Blackjack-v1"), 500, seed, key=lambda it: it[0])
        return list(mdp_lab.solve(model).values)

    assert blackjack(1) == blackjack(1) != blackjack(2)
    cart = gymnasium.make("CartPole-v1")
    with pytest.raises(ValueError, match="give a `key`"):
        Model.explore(cart, 10)
    with pytest.raises(ValueError, match="Model.explore"):
        Model.from_gymnasium(cart)
    with pytest.raises(ZeroDivisionError):
        Model.explore(cart, 10, key=lambda _: 1 / 0)


@pytest.mark.parametrize("library", [pandas, polars])
def test_a_frame_is_a_log(library: Any) -> None:
    columns = {
        "state": ['at "home", idle'] * 4,
        "action": [3, 3, 3, 3],
        "reward": [-2.0, -4.0, -1.0, -3.0],
        "next_state": ["work", "work", 'at "home", idle', "work"],
        "terminated": [True, True, False, True],
    }
    with pytest.warns(mdp_lab.Note, match="Samples: 4"):
        model = Model.from_log(library.DataFrame(columns))
    value = mdp_lab.solve(model).values[model.index('at "home", idle')]
    assert value == pytest.approx(-2.5 / 0.75)
    with pytest.raises(ValueError, match="reward"):
        Model.from_log(library.DataFrame(columns | {"reward": [1.0, np.nan, 1.0, 1.0]}))
    del columns["next_state"]
    with pytest.raises(ValueError, match="no column next_state"):
        Model.from_log(library.DataFrame(columns))


def test_tuples_and_arrays_in_a_log_are_named_by_all_their_numbers() -> None:
    first, second = np.eye(2000, dtype=int)[[1000, 1001]]
    steps = [((0, 1), 0, 1.0, first), (first, 0, 2.0, second), (second, 0, 4.0, np.array([0, 1]))]
    log = pandas.DataFrame(steps, columns=["state", "action", "reward", "next_state"])
    solution = mdp_lab.solve(Model.from_log(log), start=(0, 1), discount=0.5)
    assert solution.start_value == pytest.approx(3 / 0.875)


def test_a_series_is_a_policy_by_names() -> None:
    steps = [(7, 1, -9.0, 7), (7, 2, 5.0, 7), (7, 3, 0.0, 7), (4, 3, 1.0, 4), (4, 1, 0.0, 4)]
    model = Model.from_log(pandas.DataFrame(steps, columns=["s", "a", "r", "sp"]))
    table = mdp_lab.solve(model, discount=0.9).to_frame()
    for policy in (table, table["action"], pandas.Series([2, 3], index=[7, 4])):
        assert np.allclose(mdp_lab.evaluate(model, policy, discount=0.9).values, [10, 50])
    with pytest.raises(ValueError, match="holds text"):
        mdp_lab.evaluate(model, table["action"].to_numpy(), discount=0.9)


def test_rules_that_the_table_lacks_are_refused() -> None:
    cliff = gymnasium.make("CliffWalking-v1")
    watched = gymnasium.wrappers.RecordEpisodeStatistics(
        gymnasium.wrappers.FlattenObservation(cliff)
    )
    assert mdp_lab.solve(Model.from_gymnasium(watched)).start_value == -13
    with pytest.raises(ValueError, match="TransformReward"):
        Model.from_gymnasium(gymnasium.wrappers.TransformReward(cliff, lambda _: 0))
    with pytest.raises(ValueError, match="fickle"):
        Model.from_gymnasium(gymnasium.make("Taxi-v4", fickle_passenger=True))
