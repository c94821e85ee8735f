"""Print how well `mdp-lab fragment` finds rooms, as the table of fragments.md.

Usage: measure_fragments.py PATH_TO_MDP_LAB [OPTION ...]     ({rooms} in an option is their number)
"""

import itertools
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Hashable, Iterable
from math import comb
from pathlib import Path

GRIDS = [(2, 2), (3, 3), (3, 4), (4, 4), (4, 5), (5, 5), (6, 6), (7, 7)]
DOORS = ["centred", "anywhere", "corners"]
SHAPES = ["square", "oblong", "unequal"]
SEEDS = range(5000, 5010)

Cell = tuple[int, int]


def maze(
    grid: tuple[int, int], doors: str, shape: str, rng: random.Random
) -> tuple[str, dict[str, Cell]]:
    """Return a maze's text, and the room of each cell that is no door."""
    heights, widths = ([rng.randint(4, 12) for _ in range(count)] for count in grid)
    if shape != "unequal":
        widths = [heights[0] if shape == "square" else widths[0]] * grid[1]
        heights = [heights[0]] * grid[0]
    margin = rng.randint(0, 1)
    tops, lefts = (
        list(itertools.accumulate((side + 1 for side in sides), initial=margin))
        for sides in (heights, widths)
    )

    def door(side: int) -> int:
        places = {"centred": [side // 2], "anywhere": list(range(side)), "corners": [0, side - 1]}
        return rng.choice(places[doors])

    rooms: dict[Cell, Cell] = {}
    gaps: set[Cell] = set()
    for i, j in itertools.product(range(grid[0]), range(grid[1])):
        for y, x in itertools.product(range(heights[i]), range(widths[j])):
            rooms[tops[i] + y, lefts[j] + x] = (i, j)
        if i > 0:
            gaps.add((tops[i] - 1, lefts[j] + door(widths[j])))
        if j > 0:
            gaps.add((tops[i] + door(heights[i]), lefts[j] - 1))
    floor = gaps | set(rooms)
    lines = (
        "".join("." if (y, x) in floor else "#" for x in range(lefts[-1] - 1 + margin))
        for y in range(tops[-1] - 1 + margin)
    )
    return "\n".join(lines), {f"{y},{x}": room for (y, x), room in rooms.items()}


def adjusted_rand_index(labels: list[tuple[int, Cell]]) -> float:
    def pairs(items: Iterable[Hashable]) -> int:
        return sum(comb(count, 2) for count in Counter(items).values())

    first, second = pairs(a for a, _ in labels), pairs(b for _, b in labels)
    by_chance = first * second / comb(len(labels), 2)
    return (pairs(labels) - by_chance) / ((first + second) / 2 - by_chance)


def measure(grid: tuple[int, int], doors: str, shape: str, seed: int) -> tuple[float, int]:
    """Return the index and the number of fragments of one run."""
    rng = random.Random(f"{grid} {doors} {shape} {seed}")
    text, rooms = maze(grid, doors, shape, rng)
    options = [option.format(rooms=grid[0] * grid[1]) for option in sys.argv[2:]]
    options += ["--json", "--seed", str(seed), "--slip", rng.choice(["0", "0", "0.1", "0.3"])]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rooms.txt")
        path.write_text(text, encoding="utf-8")
        command = [sys.argv[1], "fragment", str(path), *options]
        found = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    rows = zip(found["states"], found["membership"], strict=True)
    labels = [(row.index(max(row)), rooms[state]) for state, row in rows if state in rooms]
    return adjusted_rand_index(labels), found["fragments"]


def main() -> None:
    print("| Rooms | Index of 0.9 or more | Exact number | Mean index | Least index |")
    print("|---|---|---|---|---|")
    for grid in GRIDS:
        runs = [measure(grid, *case) for case in itertools.product(DOORS, SHAPES, SEEDS)]
        indices, rooms = [index for index, _ in runs], grid[0] * grid[1]
        good, exact = sum(index >= 0.9 for index in indices), sum(n == rooms for _, n in runs)
        mean = sum(indices) / len(runs)
        print(f"| {rooms} | {good} | {exact} | {mean:.3f} | {min(indices):.3f} |", flush=True)


if __name__ == "__main__":
    main()
