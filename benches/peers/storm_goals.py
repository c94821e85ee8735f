"""Storm's value iteration for the least expected cost to each goal in turn."""

import numpy as np
import stormpy
from stormpy import datastructures, environments, models

import harness

# Storm stops on a small last change. This is about the loosest that leaves its values within 1e-6.
PRECISION = "1/100000000"


def build(model: harness.Model, goals: list[int]) -> models.SparseMdp:
    """Rewards become costs, and a terminal state gets the loop that Storm asks for."""
    builder = datastructures.SparseMatrixBuilder[float](
        force_dimensions=False, has_custom_row_grouping=True
    )
    starts = model.transitions.indptr.tolist()
    columns, probabilities = model.transitions.indices.tolist(), model.transitions.data.tolist()
    costs: list[float] = []
    choice = 0
    for state, count in enumerate(model.choice_counts.tolist()):
        builder.new_row_group(len(costs))
        if count == 0:
            builder.add_next_value(len(costs), state, 1.0)
            costs.append(0.0)
        for _ in range(count):
            for entry in range(starts[choice], starts[choice + 1]):
                builder.add_next_value(len(costs), columns[entry], probabilities[entry])
            costs.append(-float(model.rewards[choice]))
            choice += 1

    labels = models.StateLabeling(len(model.choice_counts))
    for label, state in [("init", 0), *((f"goal{goal}", goal) for goal in goals)]:
        labels.add_label(label)
        labels.add_label_to_state(label, state)
    rewards = {"": models.SparseRewardModel[float](optional_state_action_reward_vector=costs)}
    return models.SparseMdp[float](
        models.SparseModelComponents[float](builder.build(), labels, rewards)
    )


def main() -> None:
    goals: list[int] = harness.integers("goals").tolist()
    mdp = build(harness.model(), goals)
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
