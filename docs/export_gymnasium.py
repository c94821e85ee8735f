"""Write a Gymnasium environment's transition table as JSON for mdp-lab.

Usage: python export_gymnasium.py Taxi-v4 taxi.json
"""

import json
import sys
from pathlib import Path
from typing import Any

import gymnasium


def export(name: str, path: Path) -> None:
    """Write the table of the environment `name`, with its start if it has one."""
    env: Any = gymnasium.make(name).unwrapped
    # JSON has no NumPy numbers, so each becomes a plain one.
    table = {
        int(state): {
            int(action): [
                [float(probability), int(next_state), float(reward), bool(done)]
                for probability, next_state, reward, done in outcomes
            ]
            for action, outcomes in actions.items()
        }
        for state, actions in env.P.items()
    }
    start = getattr(env, "initial_state_distrib", None)
    model = {"P": table, "start": None if start is None else start.tolist()}
    path.write_text(json.dumps(model, allow_nan=False), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    export(sys.argv[1], Path(sys.argv[2]))
