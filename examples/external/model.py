import json
import sys


def simulate(growth: float, start: float) -> dict[str, float]:
    path = [start]
    for _ in range(200):
        path.append(growth * path[-1] * (1 - path[-1]))
    late = path[-100:]
    return {"mean": sum(late) / 100, "swing": max(late) - min(late)}


if __name__ == "__main__":
    for line in sys.stdin:
        run = json.loads(line)
        outputs = simulate(**run["parameters"])
        print(json.dumps({"id": run["id"], "outputs": outputs}), flush=True)
