"""Times every command, criterion, reader and contender. `cargo xtask peers every-call` calls it.

The model is a depot, on which nothing was tuned. The arguments are the `mdp-lab` command, and
optionally the sides of the floor.
"""

# ruff: noqa: ANN401

import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mdp_lab
import numpy as np

SIDES = (11, 55, 173)
MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
VARIABLES = "row,column,cargo"
# A comparison costs 25 learning runs for each run and row, so it gets the least that it accepts.
BRIEF = {"runs": 2, "episodes": 50, "step_limit": 1000}
CONTENDERS = ("table", "fragments", "laplacian", "successor")

Row = tuple[str, str, str, float, float]


def depot(side: int) -> Iterator[Row]:
    """A robot fetches a box from the far corner, between shelves. A move fails one time in ten."""
    rng = np.random.default_rng(0)
    is_shelf = np.zeros((side, side), bool)
    is_shelf[1:-1, 2:-1:3] = rng.random(is_shelf[1:-1, 2:-1:3].shape) < 0.9
    floor = {(int(row), int(column)) for row, column in np.argwhere(~is_shelf)}
    for row, column in sorted(floor):
        for cargo in (0, 1):
            here = f"{row}_{column}_{cargo}"
            for move, (down, right) in MOVES.items():
                to = (row + down, column + right) if (row + down, column + right) in floor else None
                yield here, move, f"{to[0]}_{to[1]}_{cargo}" if to else here, 0.9, -1 - cargo
                yield here, move, here, 0.1, -1 - cargo
    corner = f"{side - 1}_{side - 1}"
    yield f"{corner}_0", "lift", f"{corner}_1", 1, -1
    yield "0_0_1", "lift", "0_0_2", 1, -1


def write_files(side: int, folder: Path) -> None:
    rows = list(depot(side))
    lines = [",".join(map(str, row)) for row in rows]
    (folder / "m.csv").write_text("\n".join(["state,action,next_state,probability,reward", *lines]))
    samples = [f"{s},{a},{r},{to}" for s, a, to, p, r in rows for _ in range(round(10 * p))]
    (folder / "log.csv").write_text("\n".join(["state,action,reward,next_state", *samples]))
    for extension in ("json", "tra", "drn", "mdpb"):
        mdp_lab.convert(folder / "m.csv", folder / f"m.{extension}", start="0_0_0")
    (folder / "tasks.toml").write_text(
        f"""[task.job]
        calls = ["go(box)", "go(door)", "lift"]
        [task.go]
        calls = {list(MOVES)}
        targets.box = {{ row = {side - 1}, column = {side - 1} }}
        targets.door = {{ row = 0, column = 0 }}"""
    )


def calls(folder: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    tasks = folder / "tasks.toml"
    yield "solve", {}
    yield "solve", {"discount": 0.99}
    yield "solve", {"horizon": 500}
    yield "solve", {"reach": True, "goal": "0_0_2"}
    yield "solve", {"average": True}
    yield "evaluate", {"policy": "uniform"}
    yield "minimize", {}
    yield "basis", {"k": 10}
    yield "fragment", {}
    for method in ("fragments", "eigen", "bottlenecks"):
        yield "options", {"from_": method}
    yield "plan", {"options": folder / "options.csv"}
    yield "plan", {"hierarchy": tasks}
    for features in CONTENDERS:
        yield "compare", {"features": features, **BRIEF}
    yield "compare", {"options": "fragments", **BRIEF}
    yield "compare", {"hierarchy": tasks, **BRIEF}


def flags(keywords: dict[str, Any]) -> list[str]:
    words = []
    for name, value in keywords.items():
        flag = "-k" if name == "k" else "--" + name.strip("_").replace("_", "-")
        words += [flag] if value is True else [flag, str(value)]
    return words


def command_seconds(*arguments: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    program = [sys.argv[1], *map(str, arguments)]
    subprocess.run(program, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def python_seconds(name: str, *arguments: object, **keywords: Any) -> float:
    before = time.process_time()
    getattr(mdp_lab, name)(*arguments, **keywords)
    return time.process_time() - before


def time_all(side: int, folder: Path) -> None:
    write_files(side, folder)
    model = mdp_lab.load(folder / "m.mdpb", variables=VARIABLES)
    mdp_lab.options(model, out=folder)
    print(f"\n{model}\n{'CPU seconds':40} {'command':>8} {'Python':>8}")
    for file in ("m.csv", "m.json", "m.tra", "m.drn", "m.mdpb", "log.csv"):
        form = {"format": "log"} if file == "log.csv" else {}
        print(f"{'load ' + file:49} {python_seconds('load', folder / file, **form):8.3f}")
    for name, keywords in calls(folder):
        command = command_seconds(
            name, folder / "m.mdpb", "--variables", VARIABLES, *flags(keywords)
        )
        title = " ".join([name, *flags(keywords)[:2]]).replace(f"{folder}/", "")
        print(
            f"{title:40} {command:8.3f} {python_seconds(name, model, **keywords):8.3f}", flush=True
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore", mdp_lab.Note)
    for side in map(int, sys.argv[2:] or SIDES):
        with tempfile.TemporaryDirectory() as folder:
            time_all(side, Path(folder))
