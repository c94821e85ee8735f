"""Storm's value iteration for the least expected cost to each goal in turn."""

import numpy as np
import stormpy
from stormpy import environments

import harness
import storm_model

# Storm stops on a small last change. This is about the loosest that leaves its values within 1e-6.
PRECISION = "1/100000000"


def main() -> None:
    goals: list[int] = harness.integers("goals").tolist()
    mdp = storm_model.build(harness.model(), goals)
    queries = [stormpy.parse_properties(f'Rmin=? [F "goal{goal}"]')[0] for goal in goals]
    environment = stormpy.Environment()
    settings = environment.solver().min_max()
    settings.method = environments.MinMaxMethod.VALUE_ITERATION
    settings.precision = stormpy.Rational(PRECISION)
    settings.relative_termination_criterion = False
    harness.serve(
        lambda: [stormpy.model_checking(mdp, query, environment=environment) for query in queries],
        lambda results: -np.array([result.get_finite_value_vector() for result in results]),
    )


if __name__ == "__main__":
    main()
