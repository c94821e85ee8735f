"""A workload's model in Storm's terms."""

from stormpy import datastructures, models

import harness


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
