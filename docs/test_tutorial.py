"""Follow the tutorials' commands. Run it from the project's root.

It builds the command, unless MDP_LAB holds the full path of one.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import door_and_key

DOCS = Path(__file__).resolve().parent
MANIFEST = DOCS.parent / "crates" / "mdp-lab" / "Cargo.toml"
BUILD_AND_RUN = ["cargo", "run", "--quiet", "--manifest-path", str(MANIFEST), "--"]
PROGRAMS = {
    "mdp-lab": [os.environ["MDP_LAB"]] if "MDP_LAB" in os.environ else BUILD_AND_RUN,
    "python": [sys.executable],
}


def blocks(text: str, language: str) -> list[str]:
    return re.findall(rf"```{language}\n(.*?)```", text, flags=re.DOTALL)


class Tutorials(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def save(self, text: str, language: str, name: str) -> None:
        """Saves the page's one block in this language."""
        (block,) = blocks(text, language)
        (self.folder / name).write_text(block, encoding="utf-8")

    def follow(self, text: str, out: str) -> None:
        """Each command prints what the page says, and the files that it names are in `out`."""
        output = ""
        for line in "".join(blocks(text, "sh")).splitlines():
            if line.startswith("# "):
                self.assertIn(line.removeprefix("# "), output)
            else:
                program, *arguments = shlex.split(line)
                command = [*PROGRAMS[program], *arguments]
                output = subprocess.check_output(command, cwd=self.folder, encoding="utf-8")

        for name in re.findall(rf"`(?:{out}/)?(\w+\.(?:svg|html|csv))`", text):
            self.assertTrue((self.folder / out / name).is_file(), name)

    def test_representations(self) -> None:
        text = (DOCS / "tutorial.md").read_text(encoding="utf-8")
        self.save(text, "text", "house.txt")
        self.save(text, "python", "features.py")
        shutil.copy(DOCS / "export_gymnasium.py", self.folder)
        self.follow(text, "house")

    def test_options_and_a_hierarchy(self) -> None:
        text = (DOCS / "tutorial-options.md").read_text(encoding="utf-8")
        self.assertEqual(blocks(text, "text")[0].split(), door_and_key.HOUSE)
        self.save(text, "toml", "tasks.toml")
        shutil.copy(DOCS / "door_and_key.py", self.folder)
        self.follow(text, "robot")
