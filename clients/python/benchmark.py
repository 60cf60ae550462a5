"""Times gamut.simulate on a cheap function, from the call to the result with its report."""

import tempfile
import time
from typing import Any

import numpy as np

import gamut


def cheap(**inputs: Any) -> dict[str, Any]:
    return {"total": sum(inputs.values()), "wave": np.sin(inputs["x0"])}


for vectorised, inputs, runs in [(True, 3, 1_000_000), (True, 3, 100_000), (True, 10, 1_000_000), (False, 3, 20_000)]:
    with tempfile.TemporaryDirectory() as out:
        began = time.perf_counter()
        parameters = {f"x{i}": (-3, 3) for i in range(inputs)}
        gamut.simulate(cheap, parameters, runs, vectorised=vectorised, out=out, progress=False)
        print(f"{vectorised=} {inputs=} {runs=}: {runs / (time.perf_counter() - began):,.0f} runs a second")
