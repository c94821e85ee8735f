"""Models from arrays, against QuantEcon's solver."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from quantecon.markov import DiscreteDP, backward_induction
from scipy import sparse

import mdp_lab
from mdp_lab import Model

DISCOUNT = 0.9


def random_arrays(seed: int, states: int = 7, actions: int = 3) -> tuple[Any, Any]:
    """P[a, s, s'] in sixteenths and a whole R[s, a], which every type holds exactly."""
    rng = np.random.default_rng(seed)
    shares = rng.dirichlet(np.full(states, 0.3), (actions, states))
    return rng.multinomial(16, shares) / 16, rng.integers(-9, 9, (states, actions)).astype(float)


def truth(P: Any, R: Any) -> Any:
    return DiscreteDP(R, P.swapaxes(0, 1), DISCOUNT).solve("policy_iteration").v


def assert_solves(model: Model, values: Any) -> None:
    solution = mdp_lab.solve(model, discount=DISCOUNT)
    assert np.all(np.abs(solution.values - values) <= solution.error_bounds + 1e-12)
    assert solution.error_bound <= 1e-6


def strided(array: Any) -> Any:
    return np.repeat(array, 2, axis=-1)[..., ::2]


def backwards(array: Any) -> Any:
    return np.flip(np.flip(array).copy())


def unaligned(array: Any) -> Any:
    return np.frombuffer(b"." + array.tobytes(), float, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "stored",
    [
        np.asarray,
        np.asfortranarray,
        strided,
        backwards,
        unaligned,
        lambda array: array.tolist(),
        *(lambda array, kind=kind: array.astype(kind) for kind in ("f2", "f4", ">f8", "g", "O")),
    ],
)
def test_any_type_order_and_stride(stored: Callable[[Any], Any]) -> None:
    # With as many actions as states, only the constructor tells the layouts apart.
    for seed, (states, actions) in enumerate([(7, 3), (4, 4), (2, 5), (1, 1)]):
        P, R = random_arrays(seed, states, actions)
        assert_solves(Model.from_arrays(stored(P), stored(R)), truth(P, R))
        assert_solves(Model.from_quantecon(stored(R), stored(P.swapaxes(0, 1))), truth(P, R))


@pytest.mark.parametrize(
    "form", ["csr_array", "csc_matrix", "coo_array", "lil_matrix", "dia_array"]
)
def test_sparse_matrices(form: str) -> None:
    P, R = random_arrays(0)
    matrices = [getattr(sparse, form)(matrix) for matrix in P]
    assert_solves(Model.from_arrays(matrices, R), truth(P, R))

    paid = np.random.default_rng(1).normal(size=P.shape)
    values = truth(P, (P * paid).sum(axis=2).T)
    for transitions in (P, matrices):
        for rewards in (paid, [getattr(sparse, form)(matrix) for matrix in paid]):
            assert_solves(Model.from_arrays(transitions, rewards), values)


def test_repeated_entries_add_up() -> None:
    split = sparse.csr_array(([1.5, 0.25, -0.75, 1.0], [1, 0, 1, 1], [0, 3, 4]), shape=(2, 2))
    assert_solves(Model.from_arrays([split], [1, 0]), [1 / (1 - DISCOUNT / 4), 0])


def test_state_action_pairs_in_any_order() -> None:
    P, R = random_arrays(2, 30, 4)
    rng = np.random.default_rng(2)
    states, actions = np.nonzero(np.c_[np.ones(30), rng.random((30, 3)) < 0.5])
    rewards, Q = R[states, actions], P[actions, states]
    values = DiscreteDP(rewards, Q, DISCOUNT, states, actions).solve("policy_iteration").v
    order = rng.permutation(len(states))
    for matrix in (Q[order], sparse.csr_array(Q[order])):
        model = Model.from_quantecon(rewards[order], matrix, states[order], actions[order])
        assert_solves(model, values)


def test_q_values_policies_and_horizons() -> None:
    P, R = random_arrays(3, 200, 5)
    R[::3, 1] = -np.inf
    problem, model = DiscreteDP(R, P.swapaxes(0, 1), DISCOUNT), Model.from_arrays(P, R)
    theirs, ours = problem.solve("policy_iteration"), mdp_lab.solve(model, discount=DISCOUNT)
    assert ours.policy.tolist() == theirs.sigma.tolist()
    assert np.allclose(ours.q, R + DISCOUNT * (P @ theirs.v).T)
    assert ours.optimal_actions.argmax(axis=1).tolist() == theirs.sigma.tolist()

    first = np.zeros(200, int)
    earned = mdp_lab.evaluate(model, first, discount=DISCOUNT)
    assert np.allclose(earned.values, problem.evaluate_policy(first))
    assert earned.regret is not None and np.allclose(earned.regret, theirs.v - earned.values)
    short = mdp_lab.solve(model, discount=DISCOUNT, horizon=4)
    assert np.allclose(short.values, backward_induction(problem, 4)[0][0])


def test_zero_rows_and_infinite_rewards_forbid_an_action() -> None:
    P, R = random_arrays(4)
    forbidden = R.copy()
    forbidden[2, 0] = forbidden[5, 2] = -np.inf
    values = truth(P, forbidden)
    R[2, 0] = R[5, 2] = 100
    for filling, rewards in [(0, R), (0, forbidden), (7, forbidden)]:
        P[0, 2] = P[2, 5] = filling
        assert_solves(Model.from_arrays(P, rewards), values)
        assert_solves(Model.from_arrays([sparse.csr_array(it) for it in P], rewards), values)


def test_an_absorbing_state_ends_an_undiscounted_run() -> None:
    model = Model.from_arrays([[[0.75, 0.25], [0, 1]]], [-1, 0], start=[1, 3])
    assert mdp_lab.solve(model).start_value == pytest.approx(-1)


ONE = np.array([[[0.5, 0.5], [0.0, 1.0]]])


@pytest.mark.parametrize(
    ("P", "R", "words"),
    [
        (ONE[0], [0, 0], r"shape \(2, 2\)"),
        (np.ones((3, 2, 3)) / 3, np.zeros((3, 2)), "from_quantecon"),
        (ONE, np.zeros((1, 2)), r"R has the shape \(1, 2\)"),
        (np.zeros((0, 0, 0)), [], "shape"),
        ([[[1, 0], [1]]], [0, 0], "not an array of real numbers"),
        (ONE + 0j, [0, 0], "complex"),
        (ONE, ["a", "b"], "not an array of real numbers"),
        (ONE * np.nan, [0, 0], "state 0, action 0.*NaN"),
        (ONE, [np.nan, 0], "state 0, action 0.*NaN"),
        (ONE * 0.9, [1, 1], "sum to 0.9"),
        ([[[1.5, -0.5], [0, 1]]], [0, 0], "negative|-0.5"),
        (sparse.csr_array(ONE[0]), [0, 0], "give a list"),
        ([sparse.eye_array(2), sparse.eye_array(3)], [0, 0], "of one size"),
    ],
)
def test_bad_arrays_are_refused_with_the_cause(P: Any, R: Any, words: str) -> None:
    with pytest.raises(ValueError, match=words):
        Model.from_arrays(P, R)


@pytest.mark.parametrize(
    ("states", "actions", "words"),
    [
        ([0, 0], [0, 0], "two rows"),
        ([0, 2], [0, 0], "there are 2 states"),
        ([0, -1], [0, 0], "negative"),
        ([0, 0.5], [0, 0], "whole numbers"),
        ([0, 1], [0, 2**40], "limit|more than"),
        ([0, 1], None, "both"),
    ],
)
def test_bad_pairs_are_refused_with_the_cause(states: Any, actions: Any, words: str) -> None:
    with pytest.raises(ValueError, match=words):
        Model.from_quantecon([1, 0], ONE[0], states, actions)
