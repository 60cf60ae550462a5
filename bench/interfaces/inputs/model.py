"""A model that takes next to no time. As a program, it answers lines of runs or of batches."""

import json
import sys
from typing import Any

import numpy as np


def cheap(**x: Any) -> dict[str, Any]:
    return {"total": sum(x.values()), "wave": np.sin(9 * x["a"] * x["b"])}


if __name__ == "__main__":
    for line in sys.stdin:
        run = json.loads(line)
        outputs = cheap(**{name: np.array(value) for name, value in run["parameters"].items()})
        print(json.dumps({"id": run["id"], "outputs": {name: y.tolist() for name, y in outputs.items()}}), flush=True)
