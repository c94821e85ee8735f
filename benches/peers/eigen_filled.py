"""The lowest eigenpairs of a graph that fills in, by SciPy's fastest call that gets them right."""

import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, diags, identity
from scipy.sparse.linalg import eigsh, lobpcg

import eigen
import harness

Pairs = tuple[NDArray[np.float64], NDArray[np.float64]]

# Our bound on each residual.
TOLERANCE = 1e-8


def main() -> None:
    sources, targets = harness.integers("from"), harness.integers("to")
    wanted = harness.floats("eigenvalues")
    count = len(wanted)
    size = int(sources.max()) + 1
    weights = csr_matrix((np.ones(len(sources)), (sources, targets)), shape=(size, size))
    weights = weights.maximum(weights.T)
    scale = diags(1 / np.sqrt(np.asarray(weights.sum(axis=0)).ravel()))
    adjacency = csr_matrix(scale @ weights @ scale)
    laplacian = csr_matrix(identity(size) - adjacency)
    start = np.random.default_rng(0).standard_normal((size, count))

    def arpack(basis: int, tolerance: float) -> Pairs:
        values, vectors = eigsh(
            adjacency, count, which="LA", v0=start[:, 0], ncv=basis, tol=tolerance
        )
        return 1 - values, vectors

    def block() -> Pairs:
        with warnings.catch_warnings(action="ignore"):
            values, vectors = lobpcg(
                laplacian, start.copy(), largest=False, tol=TOLERANCE, maxiter=1000
            )
        return values, vectors

    def seconds_if_right(solve: Callable[[], Pairs]) -> float:
        began = time.perf_counter()
        values, vectors = solve()
        seconds = time.perf_counter() - began
        residual = np.linalg.norm(laplacian @ vectors - vectors * values, axis=0).max()
        is_right = residual <= 2 * TOLERANCE and np.allclose(np.sort(values), wanted, atol=1e-9)
        return seconds if is_right else np.inf

    # ARPACK can drop repeated eigenvalues. At a tolerance of 0, rounding errors may bring them back.
    calls: list[Callable[[], Pairs]] = [
        partial(arpack, basis, tolerance)
        for basis in (2 * count + 1, 3 * count)
        for tolerance in (TOLERANCE, 1e-12, 0.0)
    ]
    calls.append(block)
    if harness.integers("may_factor")[0]:
        calls.append(partial(eigen.shift_invert, laplacian.tocsc(), count, start[:, 0]))
    fastest = min(calls, key=seconds_if_right)
    harness.serve(fastest, lambda pairs: np.sort(pairs[0]))


if __name__ == "__main__":
    main()
