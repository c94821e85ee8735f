"""Brings the layouts of pymdptoolbox and QuantEcon to the two that the compiled part reads."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._listener import Listener

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


class Block(NamedTuple):
    """A matrix in compressed sparse rows, each of which is one state and action."""

    states: Integers
    actions: Integers
    offsets: NDArray[np.int32]
    next: NDArray[np.int32]
    probabilities: Floats
    # One for each row, or else one for each entry.
    rewards: Floats
    pays_by_entry: bool


def floats(name: str, array: Any) -> Floats:
    """`array` as aligned doubles in this machine's byte order, with no copy if it is that already."""
    try:
        found = np.asarray(array.toarray() if _is_sparse(array) else array)
        if found.dtype.kind not in "biufO" or np.ma.is_masked(array):
            raise ValueError(f"it is masked, or its type is {found.dtype}")
        if found.dtype.kind == "O" and any(isinstance(entry, str) for entry in found.flat):
            raise ValueError("it holds text")
        return np.require(found, np.float64, "A")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} is not an array of real numbers: {error}") from None


def indices(name: str, array: Any, count: int) -> Integers:
    """`array` as `count` whole numbers."""
    found = np.asarray(array)
    if found.shape != (count,):
        raise ValueError(f"{name} has the shape {found.shape}, but must have {(count,)}")
    if found.dtype.kind not in "iu":
        found = floats(name, found)
        if not np.all(np.isfinite(found) & (found == np.round(found))):
            raise ValueError(f"{name} must hold whole numbers")
    return np.require(found, np.int64, "A")


def _is_sparse(array: Any) -> bool:
    return hasattr(array, "tocsr")


def _is_a_list_of_matrices(array: Any) -> bool:
    """pymdptoolbox also takes them in a tuple, or in an array of objects."""
    is_a_list = isinstance(array, list | tuple) or (
        isinstance(array, np.ndarray) and array.dtype == object and array.ndim == 1
    )
    return is_a_list and any(_is_sparse(matrix) for matrix in array)


def _stacked(name: str, array: Any) -> Floats:
    is_of_objects = isinstance(array, np.ndarray) and array.dtype == object
    return floats(name, array.tolist() if is_of_objects else array)


def _compressed(name: str, matrix: Any) -> tuple[Any, Any, Floats]:
    """The offsets, the columns and the entries of a sparse or dense matrix."""
    if not _is_sparse(matrix):
        dense = floats(name, matrix)
        rows, columns = np.nonzero(dense)
        return np.searchsorted(rows, np.arange(len(dense) + 1)), columns, dense[rows, columns]
    matrix = matrix.tocsr()
    # Repeated entries add up, and only their sum need be a probability.
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix.indptr, matrix.indices, floats(name, matrix.data)


def _block(name: str, matrix: Any, states: Integers, actions: Integers, rewards: Any) -> Block:
    """`rewards` has one for each row, or is a matrix like the other."""
    offsets, columns, probabilities = _compressed(name, matrix)
    if len(columns) > np.iinfo(np.int32).max:
        raise ValueError(f"{name} has over 2³¹ entries, which is past the limit of a model")
    pays_by_entry = len(rewards.shape) == 2
    if pays_by_entry:
        rows = np.repeat(np.arange(len(states)), np.diff(offsets))
        lookup = rewards.tocsr() if _is_sparse(rewards) else rewards
        rewards = floats("R", lookup[rows, columns]).ravel() if len(rows) else np.zeros(0)
    return Block(
        states,
        actions,
        np.require(offsets, np.int32, ["C", "A"]),
        np.require(columns, np.int32, ["C", "A"]),
        np.ascontiguousarray(probabilities),
        np.ascontiguousarray(rewards),
        pays_by_entry,
    )


def _rewards_by_action(R: Any, actions: int, states: int) -> Any:
    """For each action, a vector by state or a matrix by state and next state."""
    if _is_a_list_of_matrices(R):
        matrices = [matrix if _is_sparse(matrix) else floats("R", matrix) for matrix in R]
        if [matrix.shape for matrix in matrices] != [(states, states)] * actions:
            raise ValueError(f"R must hold {actions} matrices of the shape {(states, states)}")
        return matrices
    rewards = _stacked("R", R)
    if rewards.shape == (states,):
        return np.broadcast_to(rewards, (actions, states))
    if rewards.shape == (states, actions):
        return rewards.T
    if rewards.shape == (actions, states, states):
        return rewards
    raise ValueError(
        f"R has the shape {rewards.shape}, but P has {actions} actions and {states} states: give "
        f"R[s, a] of {(states, actions)}, R[a, s, s'] of {(actions, states, states)} or R[s]"
    )


def from_toolbox(P: Any, R: Any) -> _core.Model:
    if _is_sparse(P):
        raise ValueError("P is one sparse matrix: give a list, with one for each action")
    if not _is_a_list_of_matrices(P):
        P = _stacked("P", P)
        if P.ndim != 3 or P.shape[1] != P.shape[2] or P.size == 0:
            raise ValueError(
                f"P has the shape {P.shape}, but must be P[a, s, s'], of actions × states × states. "
                "For P[s, a, s'], call Model.from_quantecon"
            )
    shapes = [np.shape(matrix) for matrix in P]
    actions, states = len(P), shapes[0][0] if shapes[0] else 0
    if shapes != [(states, states)] * actions:
        raise ValueError(f"the matrices of P must be square and of one size, but have {shapes}")
    rewards = _rewards_by_action(R, actions, states)
    if isinstance(P, np.ndarray) and P.ndim == 3 and isinstance(rewards, np.ndarray):
        rewards = np.broadcast_to(rewards.reshape(actions, states, -1), P.shape)
        return _core.from_dense(P.swapaxes(0, 1), rewards.swapaxes(0, 1), Listener())
    every = np.arange(states, dtype=np.int64)
    blocks = [
        _block("P", matrix, every, np.broadcast_to(np.int64(action), states), rewards[action])
        for action, matrix in enumerate(P)
    ]
    return _core.from_sparse(states, actions, blocks, Listener())


def from_quantecon(R: Any, Q: Any, s_indices: Any, a_indices: Any) -> _core.Model:
    rewards = floats("R", R)
    if s_indices is None and a_indices is None:
        shape = np.shape(Q)
        if rewards.ndim != 2 or shape != (*rewards.shape, len(rewards)):
            raise ValueError(
                f"R has the shape {rewards.shape} and Q {shape}, but they must be R[s, a] and "
                "Q[s, a, s']. For state-action pairs, give s_indices and a_indices"
            )
        every = np.broadcast_to(rewards[:, :, None], shape)
        return _core.from_dense(floats("Q", Q), every, Listener())
    if s_indices is None or a_indices is None:
        raise ValueError("give both s_indices and a_indices, or neither")
    shape = np.shape(Q)
    if len(shape) != 2 or rewards.shape != shape[:1] or rewards.size == 0:
        raise ValueError(
            f"R has the shape {rewards.shape} and Q {shape}, but each state-action pair must have "
            "one entry of R and one row of Q"
        )
    states = indices("s_indices", s_indices, shape[0])
    actions = indices("a_indices", a_indices, shape[0])
    if min(states.min(), actions.min()) < 0:
        raise ValueError("s_indices and a_indices must not be negative")
    block = _block("Q", Q, states, actions, rewards)
    return _core.from_sparse(shape[1], int(actions.max()) + 1, [block], Listener())
