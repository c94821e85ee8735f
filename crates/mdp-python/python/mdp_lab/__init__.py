"""Find and use structure in Markov decision processes.

>>> import mdp_lab
>>> mdp_lab.solve("builtin:four-rooms").start_value < 0
True
"""

from . import _core
from ._commands import (
    basis,
    compare,
    convert,
    evaluate,
    fragment,
    minimize,
    options,
    plan,
    solve,
)
from ._learners import Contender, Learner, Linear, Logarithmic
from ._listener import Note
from ._model import Model, ModelOptions, load
from ._papers import Report, reproduce, show_settings
from ._papers import list as list
from ._results import (
    Basis,
    Comparison,
    Evaluation,
    Fragments,
    Options,
    Plan,
    Quotient,
    Result,
    Solution,
)

__version__ = _core.VERSION

# `list` is left out, so that `import *` does not hide the built-in.
__all__ = [
    "Basis",
    "Comparison",
    "Contender",
    "Evaluation",
    "Fragments",
    "Learner",
    "Linear",
    "Logarithmic",
    "Model",
    "ModelOptions",
    "Note",
    "Options",
    "Plan",
    "Quotient",
    "Report",
    "Result",
    "Solution",
    "basis",
    "compare",
    "convert",
    "evaluate",
    "fragment",
    "load",
    "minimize",
    "options",
    "plan",
    "reproduce",
    "show_settings",
    "solve",
]
