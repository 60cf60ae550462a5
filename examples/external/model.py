import json
import math
import sys


def simulate(damping: float, drive: float) -> dict[str, float]:
    spring, friction = 1 - drive**2, 2 * damping * drive
    return {"amplitude": 1 / math.hypot(spring, friction), "lag": math.atan2(friction, spring)}


if __name__ == "__main__":
    for line in sys.stdin:
        run = json.loads(line)
        outputs = simulate(**run["parameters"])
        print(json.dumps({"id": run["id"], "outputs": outputs}), flush=True)
