"""simpleoptions' agent on a deterministic table, with options that are dictionaries."""

import random

from simpleoptions import BaseEnvironment, BaseOption, OptionAgent, PrimitiveOption

import harness


class Table(BaseEnvironment):  # type: ignore[misc]
    """Plain lists, so that the time is the agent's and not the environment's."""

    def __init__(self, start: int) -> None:
        super().__init__()
        steps = zip(
            harness.integers("next").tolist(), harness.floats("rewards").tolist(), strict=True
        )
        counts = harness.integers("choice_counts").tolist()
        self.rows = [[next(steps) for _ in range(count)] for count in counts]
        self.start = self.current_state = start

    def reset(self) -> int:
        self.current_state = self.start
        return self.start

    def step(self, action: int) -> tuple[int, float, bool, None]:
        self.current_state, reward = self.rows[self.current_state][action]
        return self.current_state, reward, not self.rows[self.current_state], None

    def is_state_terminal(self, state: int) -> bool:
        return not self.rows[state]

    def get_state_space(self) -> range:
        return range(len(self.rows))

    def get_action_space(self) -> range:
        return self.get_available_actions(self.start)

    def get_available_actions(self, state: int) -> range:
        return range(len(self.rows[state]))

    def get_initial_states(self) -> list[int]:
        return [self.start]

    def get_successors(self) -> None:
        raise NotImplementedError

    def render(self) -> None:
        raise NotImplementedError

    def close(self) -> None:
        pass


class Exit(BaseOption):  # type: ignore[misc]
    """It may start where it has a choice, and ends anywhere else."""

    def __init__(self, number: int, choices: dict[int, PrimitiveOption]) -> None:
        self.number, self.choices = number, choices

    def initiation(self, state: int) -> bool:
        return state in self.choices

    def policy(self, state: int, test: bool = False) -> PrimitiveOption:
        return self.choices[state]

    def termination(self, state: int) -> float:
        return 0.0 if state in self.choices else 1.0

    def __hash__(self) -> int:
        return self.number


def main() -> None:
    start, steps = harness.integers("run").tolist()
    step_size, discount, epsilon = harness.floats("settings").tolist()
    table = Table(start)
    primitives = [PrimitiveOption(action, table) for action in table.get_action_space()]
    policies: dict[int, dict[int, PrimitiveOption]] = {}
    for option, state, action in harness.integers("options").reshape(-1, 3).tolist():
        policies.setdefault(option, {})[state] = primitives[action]
    table.set_options(primitives + [Exit(*option) for option in policies.items()])

    def learn() -> OptionAgent:
        agent = OptionAgent(
            table,
            epsilon=epsilon,
            macro_alpha=step_size,
            intra_option_alpha=step_size,
            gamma=discount,
            rng=random.Random(0),
        )
        agent.run_agent(num_epochs=1, epoch_length=steps, verbose_logging=False)
        return agent

    def start_value(agent: OptionAgent) -> list[float]:
        options = table.get_available_options(start)
        return [max(agent.q_table[hash(start), hash(option)] for option in options)]

    harness.serve(learn, start_value)


if __name__ == "__main__":
    main()
