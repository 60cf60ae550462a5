"""Times gamut.simulate on a cheap function, from the call to the result with its report."""

import os
import tempfile
import time
from typing import Any

import numpy as np

import gamut


def cheap(**inputs: Any) -> dict[str, Any]:
    return {"total": sum(inputs.values()), "wave": np.sin(inputs["x0"])}


for vectorised, inputs, runs in [(True, 3, 1_000_000), (True, 3, 100_000), (True, 10, 1_000_000), (False, 3, 20_000)]:
    with tempfile.TemporaryDirectory() as out:
        began, cpu = time.perf_counter(), sum(os.times()[:4])
        parameters = {f"x{i}": (-3, 3) for i in range(inputs)}
        gamut.simulate(cheap, parameters, runs, vectorised=vectorised, out=out, progress=False)
        wall, cpu = time.perf_counter() - began, sum(os.times()[:4]) - cpu
        print(f"{vectorised=} {inputs=} {runs=}: {runs / wall:,.0f} runs a second, {runs / cpu:,.0f} a CPU second")
