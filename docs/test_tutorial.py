"""Follow the tutorial's commands. Run it from the project's root.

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

DOCS = Path(__file__).resolve().parent
MANIFEST = DOCS.parent / "crates" / "mdp-lab" / "Cargo.toml"
BUILD_AND_RUN = ["cargo", "run", "--quiet", "--manifest-path", str(MANIFEST), "--"]
PROGRAMS = {
    "mdp-lab": [os.environ["MDP_LAB"]] if "MDP_LAB" in os.environ else BUILD_AND_RUN,
    "python": [sys.executable],
}


def blocks(text: str, language: str) -> list[str]:
    return re.findall(rf"```{language}\n(.*?)```", text, flags=re.DOTALL)


class Tutorial(unittest.TestCase):
    def test_each_command_prints_and_writes_what_the_page_says(self) -> None:
        text = (DOCS / "tutorial.md").read_text(encoding="utf-8")
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (maze,) = blocks(text, "text")
        (folder / "house.txt").write_text(maze, encoding="utf-8")
        (script,) = blocks(text, "python")
        (folder / "features.py").write_text(script, encoding="utf-8")
        shutil.copy(DOCS / "export_gymnasium.py", folder)

        output = ""
        for line in "".join(blocks(text, "sh")).splitlines():
            if line.startswith("# "):
                self.assertIn(line.removeprefix("# "), output)
            else:
                program, *arguments = shlex.split(line)
                command = [*PROGRAMS[program], *arguments]
                output = subprocess.check_output(command, cwd=folder, encoding="utf-8")

        for name in re.findall(r"`(?:house/)?(\w+\.(?:svg|html|csv))`", text):
            self.assertTrue((folder / "house" / name).is_file(), name)
