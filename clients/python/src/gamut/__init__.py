"""Find what a simulator can do, and where to run it next.

    result = gamut.explore(f, {"damping": (0.05, 1), "drive": (0, 5)}, runs=1000)
    result.sample(5, where="amplitude > 5")

The work is done by the gamut program. `help(gamut.run)` lists the options that all jobs share.
"""

from ._job import run
from ._kinds import calibrate, design, emulate, explore, probability, sensitivity, simulate
from ._program import GamutError, RefusedError
from ._result import Estimate, Result

__all__ = [
    "Estimate",
    "GamutError",
    "RefusedError",
    "Result",
    "calibrate",
    "design",
    "emulate",
    "explore",
    "probability",
    "run",
    "sensitivity",
    "simulate",
]
