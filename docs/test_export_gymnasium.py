"""Export real environments and solve them. Run it from the project's root."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from export_gymnasium import export

MDP_LAB = ["cargo", "run", "--quiet", "--package", "mdp-lab", "--"]


def mdp_lab(*arguments: str | Path) -> bytes:
    return subprocess.check_output([*MDP_LAB, *arguments])


class Export(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_exports_solve_to_their_known_values(self) -> None:
        known = {"Taxi-v4": 7.93, "FrozenLake-v1": 14 / 17, "CliffWalking-v1": -13}
        for name, value in known.items():
            export(name, self.folder / "model.json")
            answer = json.loads(mdp_lab("solve", self.folder / "model.json", "--json"))
            self.assertAlmostEqual(answer["start_value"], value, delta=1e-6, msg=name)

    def test_the_built_in_taxi_is_gymnasiums(self) -> None:
        theirs, ours = self.folder / "theirs.json", self.folder / "ours.json"
        export("Taxi-v4", theirs)
        mdp_lab("convert", "builtin:taxi", ours)
        for key in ("P", "start"):
            self.assertEqual(*(json.loads(f.read_text())[key] for f in (theirs, ours)))
