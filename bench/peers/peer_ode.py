#!/usr/bin/env python3
"""A JAX baseline for a batch of Lotka-Volterra runs with their Jacobians.

It solves the bundled model, x' = x(a - by) and y' = y(dx - c) from (30, 1) to
t = 20, by either of Gamut's explicit methods: in float64, with a step size for each
run, and the same error norm over the states and their derivatives. The derivative
equations are written out by hand, and the runs lie along the last axis so that
XLA vectorises over them.

It prints one JSON line. The process pins itself to one core where it can, and
compilation is reported apart from the timed part.
"""

import argparse
import json
import os
import platform
import statistics
import time
from collections.abc import Callable
from importlib import metadata

os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["JAX_ENABLE_X64"] = "1"
# The second flag has XLA compile the whole stepping loop as one kernel, which
# with small blocks nearly doubles its speed.
os.environ.setdefault(
    "XLA_FLAGS",
    "--xla_cpu_prefer_vector_width=512 --xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=100000000",
)
PINNED = hasattr(os, "sched_setaffinity")
if PINNED:  # before XLA counts the cores
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

import jax
import jax.numpy as jnp
import numpy as np
from scipy.stats import qmc

LOWER = np.array([0.5, 0.02, 0.5, 0.02])
UPPER = np.array([1.5, 0.1, 1.5, 0.1])
DURATION = 20.0
ROWS = (
    (1 / 5,),
    (3 / 40, 9 / 40),
    (44 / 45, -56 / 15, 32 / 9),
    (19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729),
    (9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656),
    (35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84),
)
ERROR = (71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40)
ROWS_8 = (
    (1 / 18,),
    (1 / 48, 1 / 16),
    (1 / 32, 0, 3 / 32),
    (5 / 16, 0, -75 / 64, 75 / 64),
    (3 / 80, 0, 0, 3 / 16, 3 / 20),
    (29443841 / 614563906, 0, 0, 77736538 / 692538347, -28693883 / 1125000000, 23124283 / 1800000000),
    (
        16016141 / 946692911, 0, 0, 61564180 / 158732637, 22789713 / 633445777, 545815736 / 2771057229,
        -180193667 / 1043307555,
    ),
    (
        39632708 / 573591083, 0, 0, -433636366 / 683701615, -421739975 / 2616292301, 100302831 / 723423059,
        790204164 / 839813087, 800635310 / 3783071287,
    ),
    (
        246121993 / 1340847787, 0, 0, -37695042795 / 15268766246, -309121744 / 1061227803, -12992083 / 490766935,
        6005943493 / 2108947869, 393006217 / 1396673457, 123872331 / 1001029789,
    ),
    (
        -1028468189 / 846180014, 0, 0, 8478235783 / 508512852, 1311729495 / 1432422823, -10304129995 / 1701304382,
        -48777925059 / 3047939560, 15336726248 / 1032824649, -45442868181 / 3398467696, 3065993473 / 597172653,
    ),
    (
        185892177 / 718116043, 0, 0, -3185094517 / 667107341, -477755414 / 1098053517, -703635378 / 230739211,
        5731566787 / 1027545527, 5232866602 / 850066563, -4093664535 / 808688257, 3962137247 / 1805957418,
        65686358 / 487910083,
    ),
    (
        403863854 / 491063109, 0, 0, -5068492393 / 434740067, -411421997 / 543043805, 652783627 / 914296604,
        11173962825 / 925320556, -13158990841 / 6184727034, 3936647629 / 1978049680, -160528059 / 685178525,
        248638103 / 1413531060, 0,
    ),
    (
        14005451 / 335480064, 0, 0, 0, 0, -59238493 / 1068277825, 181606767 / 758867731, 561292985 / 797845732,
        -1041891430 / 1371343529, 760417239 / 1151165299, 118820643 / 751138087, -528747749 / 2220607170, 1 / 4,
    ),
)
ERROR_8 = (
    14005451 / 335480064 - 13451932 / 455176623, 0, 0, 0, 0, -59238493 / 1068277825 + 808719846 / 976000145,
    181606767 / 758867731 - 1757004468 / 5645159321, 561292985 / 797845732 - 656045339 / 265891186,
    -1041891430 / 1371343529 + 3867574721 / 1518517206, 760417239 / 1151165299 - 465885868 / 322736535,
    118820643 / 751138087 - 53011238 / 667516719, -528747749 / 2220607170 - 2 / 45, 1 / 4, 0,
)
# For each order: the tableau, the multiple of the tolerance that its estimate may reach, and the safety factor.
METHODS = {5: (ROWS, ERROR, 1, 0.9), 8: (ROWS_8, ERROR_8, 4, 0.75)}

# A state has the shape (2, 5, runs): prey and predators, each followed by its
# derivatives in a, b, c and d.
Carry = tuple[jax.Array, jax.Array, jax.Array, jax.Array]


def rates(state: jax.Array, theta: jax.Array) -> jax.Array:
    a, b, c, d = theta
    x, y = state[0, 0], state[1, 0]
    prey, predators = a - b * y, d * x - c
    # One-hot columns place each parameter's own term, in a form that XLA fuses.
    hot = np.eye(5)[:, :, None]
    moving = 1 - hot[0]
    dx = state[0] * prey + x * (hot[1] - hot[2] * y - moving * b * state[1])
    dy = state[1] * predators + y * (hot[4] * x - hot[3] + moving * d * state[0])
    return jnp.stack([dx, dy])


def weigh(weights: tuple[float, ...], stages: list[jax.Array]) -> jax.Array:
    return sum(w * k for w, k in zip(weights, stages, strict=True) if w)


def squared_error(old: jax.Array, new: jax.Array, error: jax.Array, span: jax.Array, tolerance: float) -> jax.Array:
    size = jnp.maximum(abs(old[:, 0]), abs(new[:, 0]))
    allowed = tolerance * (size + 1e-6)
    # Unrolled sums fuse; XLA's reductions do not.
    total = sum((error[i, 0] / allowed[i]) ** 2 for i in range(2))
    for i in range(2):
        for j in range(4):
            total += (0.1 * error[i, j + 1] / (allowed[i] / span[j] + tolerance * abs(new[i, j + 1]))) ** 2
    return total


def solve(theta: jax.Array, tolerance: float, order: int) -> jax.Array:
    """Return the final states of the runs whose parameters are theta's columns."""
    runs, (rows, estimate, slack, safety) = theta.shape[1], METHODS[order]
    span = abs(theta) + (UPPER - LOWER)[:, None]

    def step(carry: Carry) -> Carry:
        t, proposal, old, slope = carry
        h = jnp.minimum(proposal, DURATION - t)
        stages = [slope]
        for row in rows:
            new = old + h * weigh(row, stages)
            stages.append(rates(new, theta))
        error = squared_error(old, new, h * weigh(estimate, stages), span, slack * tolerance)
        keep = error <= 1
        factor = jnp.clip(safety * jnp.exp(-0.5 / order * jnp.log(error)), 0.2, 5)
        end = jnp.where(h < DURATION - t, t + h, DURATION)
        return jnp.where(keep, end, t), h * factor, jnp.where(keep, new, old), jnp.where(keep, stages[-1], slope)

    first = jnp.zeros((2, 5, runs)).at[0, 0].set(30).at[1, 0].set(1)
    start = jnp.zeros(runs), jnp.full(runs, DURATION / 1000), first, rates(first, theta)
    return jax.lax.while_loop(lambda carry: carry[0].min() < DURATION, step, start)[2]


def in_blocks(block: int, tolerance: float, order: int) -> Callable[[np.ndarray], jax.Array]:
    """Solve a block of runs at a time, which stays in the cache and waits less for its slowest."""

    @jax.jit
    def run(points: np.ndarray) -> jax.Array:
        blocks = points.reshape(-1, block, 4).transpose(0, 2, 1)
        final = jax.lax.map(lambda theta: solve(theta, tolerance, order), blocks)
        return final.transpose(0, 3, 1, 2).reshape(-1, 2, 5)

    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--batch", type=int, default=4096, help="runs, at Sobol points; a multiple of --block")
    parser.add_argument("--block", type=int, default=8, help="runs that step together")
    parser.add_argument("--tolerance", type=float, default=1e-8)
    parser.add_argument("--order", type=int, choices=METHODS, default=5, help="of Dormand and Prince's method")
    parser.add_argument("--seconds", type=float, default=3.0)
    args = parser.parse_args()
    if min(args.batch, args.block) < 1 or args.batch % args.block:
        parser.error("--batch must be a positive multiple of --block")

    points = qmc.scale(qmc.Sobol(4, scramble=False).random(args.batch), LOWER, UPPER)
    run = in_blocks(args.block, args.tolerance, args.order)
    cpu: list[float] = []
    while len(cpu) < 4 or sum(cpu[1:]) < args.seconds:
        start = time.process_time()
        final = np.asarray(run(points))
        cpu.append(time.process_time() - start)
    per_call = statistics.median(cpu[1:])
    report = {
        **vars(args),
        "pinned": PINNED,
        "calls": len(cpu) - 1,
        "warmup_cpu_s": cpu[0],
        "cpu_s_per_call": per_call,
        "sims_per_cpu_s": args.batch / per_call,
        "mean_final": final[:, :, 0].mean(0).round(5).tolist(),
        "mean_jacobian": final[:, :, 1:].mean(0).round(3).tolist(),
        "versions": {"python": platform.python_version(), "jax": metadata.version("jax")},
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
