"""The `mdp-lab` command."""

import signal
import sys

from . import _core


def main() -> int:
    """Run the command on this process's arguments, and return its exit status."""
    # Python's own handler would only run once the command had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.main(["mdp-lab", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
