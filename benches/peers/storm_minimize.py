"""Storm's strong bisimulation, with the quotient built."""

import stormpy
from stormpy import transformations

import harness
import storm_model


def main() -> None:
    (goal,) = harness.integers("goals").tolist()
    mdp = storm_model.build(harness.model(), [goal])
    query = stormpy.parse_properties(f'Rmin=? [F "goal{goal}"]')
    harness.serve(
        lambda: transformations.perform_bisimulation(mdp, query),
        lambda quotient: [quotient.nr_states],
    )


if __name__ == "__main__":
    main()
