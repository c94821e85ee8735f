"""Export real environments and solve them. Run it from the project's root."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from export_gymnasium import export
from test_tutorial import PROGRAMS


def mdp_lab(*arguments: str | Path) -> bytes:
    return subprocess.check_output([*PROGRAMS["mdp-lab"], *arguments])


def script(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, Path(__file__).with_name("export_gymnasium.py"), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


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

    def test_options_reach_the_environment(self) -> None:
        path = self.folder / "model.json"
        # Without slip, the only reward comes with the last move of the shortest way.
        for options, moves in [("map_name=8x8", 14), ('desc=["SF","HG"]', 2)]:
            script("FrozenLake-v1", path, options, "is_slippery=false").check_returncode()
            answer = json.loads(mdp_lab("solve", path, "--discount", "0.9", "--json"))
            self.assertAlmostEqual(answer["start_value"], 0.9 ** (moves - 1), delta=1e-6)

    def test_a_refusal_names_its_cause_and_writes_nothing(self) -> None:
        path = self.folder / "model.json"
        for name, options, cause in [
            ("CartPole-v1", [], "has no transition table"),
            ("Blackjack-v1", [], "has no transition table"),
            ("FrozenPond-v1", [], "there is no environment FrozenPond-v1"),
            ("FrozenLake-v1", ["slippery=false"], "unexpected keyword argument 'slippery'"),
            ("FrozenLake-v1", ["map_name=9x9"], "cannot be made with the options"),
            ("FrozenLake-v1", ["8x8"], "NAME=VALUE"),
        ]:
            ran = script(name, path, *options)
            self.assertEqual((ran.returncode, path.exists()), (2, False), ran.stderr)
            self.assertIn(cause, ran.stderr)
            self.assertNotIn("Traceback", ran.stderr)
