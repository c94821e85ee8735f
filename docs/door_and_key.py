"""Log a random walk through a house with a locked door: python door_and_key.py FILE.csv

A state is x_y_key_door. Reaching G pays 20 and ends the episode, and any other step costs 1.
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

HOUSE = [
    "K...#....#....",
    "....#....D....",
    ".........#....",
    "....#...S#...G",
]
MOVES = {"north": (0, 1), "south": (0, -1), "east": (1, 0), "west": (-1, 0)}
ACTIONS = [*MOVES, "pickup", "unlock"]
CELLS = {
    (x, y): cell
    for y, line in enumerate(reversed(HOUSE))
    for x, cell in enumerate(line)
    if cell != "#"
}
EPISODES = 60

State = tuple[int, int, int, str]


def step(state: State, action: str) -> State:
    x, y, key, door = state
    if action == "pickup":
        return x, y, 1 if CELLS[x, y] == "K" else key, door
    if action == "unlock":
        return x, y, key, "open" if key and CELLS.get((x + 1, y)) == "D" else door
    across, up = MOVES[action]
    cell = CELLS.get((x + across, y + up))
    if cell is None or (cell == "D" and door == "closed"):
        return state
    return x + across, y + up, key, door


def name(state: State) -> str:
    return "_".join(map(str, state))


def rows() -> Iterator[str]:
    rng = random.Random(0)
    (start,) = (place for place, cell in CELLS.items() if cell == "S")
    yield "state,action,reward,next_state,done\n"
    for _ in range(EPISODES):
        state, done = (*start, 0, "closed"), False
        while not done:
            action = ACTIONS[int(rng.random() * len(ACTIONS))]
            after = step(state, action)
            done = CELLS[after[:2]] == "G"
            yield f"{name(state)},{action},{20 if done else -1},{name(after)},{int(done)}\n"
            state = after


if __name__ == "__main__":
    Path(sys.argv[1]).write_text("".join(rows()), encoding="utf-8")
