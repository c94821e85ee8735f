"""Write a Gymnasium environment's transition table as JSON for mdp-lab."""

# Users copy this file by itself, so it shares no code with the package mdp_lab, which needs Rust.

import argparse
import ast
import json
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import gymnasium


class ExportError(Exception):
    """Why an environment cannot be exported, as a message for the user."""


def option(text: str) -> tuple[str, Any]:
    """Read NAME=VALUE, where the value is a truth value, a Python literal, or else text."""
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"write {text!r} as NAME=VALUE, such as map_name=8x8")
    # As text, "false" would count as true.
    words = {"true": True, "yes": True, "false": False, "no": False, "none": None, "null": None}
    if value.lower() in words:
        return name, words[value.lower()]
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return name, value


def make(name: str, options: dict[str, Any]) -> object:
    """The bare environment `name`."""
    try:
        return gymnasium.make(name, **options).unwrapped
    except gymnasium.error.UnregisteredEnv as error:
        raise ExportError(f"there is no environment {name}. {error}") from error
    # An environment may refuse its options with any exception.
    except Exception as error:
        given = f" with the options {options}" if options else ""
        cause = str(error).partition(" was raised from the environment creator")[0]
        raise ExportError(
            f"{name} cannot be made{given}: {type(error).__name__}: {cause}"
        ) from error


def numbered(entries: Mapping[Any, Any] | Iterable[Any]) -> Iterable[tuple[Any, Any]]:
    """The entries of a dictionary or a list, with their numbers."""
    return entries.items() if isinstance(entries, Mapping) else enumerate(entries)


def export(name: str, path: Path, /, **options: object) -> None:
    """Write the table of the environment `name`, with its start if it has one."""
    env = make(name, options)
    if not hasattr(env, "P"):
        raise ExportError(
            f"{name} has no transition table (env.unwrapped.P), so it can only be simulated. "
            "FrozenLake, Taxi and CliffWalking have one."
        )
    if getattr(env, "fickle_passenger", False):
        raise ExportError(f"the table of {name} knows nothing of the fickle passenger")
    try:
        # JSON has no NumPy numbers, so each becomes a plain one.
        table = {
            int(state): {
                int(action): [
                    [float(probability), int(next_state), float(reward), bool(done)]
                    for probability, next_state, reward, done in outcomes
                ]
                for action, outcomes in numbered(actions)
            }
            for state, actions in numbered(env.P)
        }
    except (TypeError, ValueError) as error:
        raise ExportError(
            f"{name} has no transition table of the usual form: its P does not map numbered "
            f"states and actions to lists of (probability, next_state, reward, done): {error}"
        ) from error
    start = getattr(env, "initial_state_distrib", None)
    model = {"P": table, "start": None if start is None else [float(share) for share in start]}
    path.write_text(json.dumps(model), encoding="utf-8")


def main() -> None:
    """Export the environment that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", help="its id, such as FrozenLake-v1")
    parser.add_argument("output", type=Path, help="the JSON file to write")
    parser.add_argument(
        "options",
        nargs="*",
        type=option,
        metavar="NAME=VALUE",
        help="options of the environment, such as map_name=8x8 is_slippery=false",
    )
    arguments = parser.parse_args()
    if "=" in arguments.output.name and arguments.output.suffix != ".json":
        parser.error("name the output file before the options")
    try:
        export(arguments.environment, arguments.output, **dict(arguments.options))
    except (ExportError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
