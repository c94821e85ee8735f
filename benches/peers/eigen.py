"""The lowest eigenpairs of a normalized Laplacian by SciPy: ARPACK, shift-invert over SuperLU."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_matrix, diags, identity
from scipy.sparse.linalg import LinearOperator, eigsh, splu

import harness

SHIFT = -1e-8
# ARPACK's tolerance applies to the inverse. This one leaves residuals under our 1e-8.
TOLERANCE = 1e-8


def shift_invert(
    laplacian: csc_matrix, count: int, start: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    size = laplacian.shape[0]
    factor = splu(
        csc_matrix(laplacian - SHIFT * identity(size)),
        permc_spec="MMD_AT_PLUS_A",
        diag_pivot_thresh=0.0,
        options={"SymmetricMode": True},
    )
    inverse = LinearOperator((size, size), matvec=factor.solve, dtype=np.float64)
    values, vectors = eigsh(laplacian, count, sigma=SHIFT, OPinv=inverse, v0=start, tol=TOLERANCE)
    return values, vectors


def main() -> None:
    sources, targets = harness.integers("from"), harness.integers("to")
    count = int(harness.integers("count")[0])
    weights = csc_matrix((np.ones(len(sources)), (sources, targets)))
    size = weights.shape[0]
    scale = diags(1 / np.sqrt(np.asarray(weights.sum(axis=0)).ravel()))
    laplacian = csc_matrix(identity(size) - scale @ weights @ scale)
    start = np.random.default_rng(0).standard_normal(size)

    def checked(pairs: tuple[NDArray[np.float64], NDArray[np.float64]]) -> NDArray[np.float64]:
        values, vectors = pairs
        residual = np.linalg.norm(laplacian @ vectors - vectors * values, axis=0).max()
        if residual > 1e-8:
            raise ArithmeticError(f"SciPy's largest residual is {residual:.1e}")
        return np.sort(values)

    harness.serve(lambda: shift_invert(laplacian, count, start), checked)


if __name__ == "__main__":
    main()
