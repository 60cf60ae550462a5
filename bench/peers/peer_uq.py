#!/usr/bin/env python3
"""Peers for large emulators, Sobol indices, failure probabilities and minimisation.

Each subcommand is seeded, runs on one core and prints one JSON line. Times are CPU seconds, without imports or
compilation. Test functions take rows in the unit cube; limit states take standard normals and fail below zero.
"""
import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENTURNS_NUM_THREADS="1")

import argparse
import contextlib
import json
import warnings
from collections.abc import Callable
from time import process_time
from typing import Any

import numpy as np
import openturns as ot
from numba import njit
from SALib.analyze.sobol import analyze
from SALib.sample.sobol import sample
from scipy import optimize, spatial
from scipy.stats import qmc

Array = np.ndarray
Model = Callable[[Array], Array]
Report = dict[str, Any]
G_WEIGHTS = np.array([0, 1, 4.5, 9, 99, 99, 99, 99])


def borehole(u: Array) -> Array:
    low, high = [0.05, 100, 63070, 990, 63.1, 700, 1120, 9855], [0.15, 5e4, 115600, 1110, 116, 820, 1680, 12045]
    rw, r, tu, hu, tl, hl, length, kw = qmc.scale(u, low, high).T
    return 2 * np.pi * tu * (hu - hl) / (np.log(r / rw) * (1 + tu / tl) + 2 * length * tu / (rw**2 * kw))


def piston(u: Array) -> Array:
    low, high = [30, 0.005, 0.002, 1000, 9e4, 290, 340], [60, 0.02, 0.01, 5000, 11e4, 296, 360]
    m, s, v0, k, p0, ta, t0 = qmc.scale(u, low, high).T
    force, gas = p0 * s + 19.62 * m - k * v0 / s, p0 * v0 * ta / t0
    return 2 * np.pi * np.sqrt(m / (k + 4 * k**2 * gas / (np.sqrt(force**2 + 4 * k * gas) - force) ** 2))


def ishigami(u: Array) -> Array:
    a, b, c = (np.pi * (2 * u - 1)).T
    return np.sin(a) * (1 + 0.1 * c**4) + 7 * np.sin(b) ** 2


def four_branch(z: Array) -> Array:
    total, gap = z[:, 0] + z[:, 1], z[:, 0] - z[:, 1]
    return np.minimum(3 + 0.1 * gap**2 - abs(total) / 2**0.5, 6 / 2**0.5 - abs(gap))


def oscillator(z: Array) -> Array:
    m, c1, c2, r, force, t = ([1, 1, 0.1, 0.5, 0.6, 1] + z * [0.05, 0.1, 0.01, 0.05, 0.1, 0.2]).T
    return 3 * r - abs(2 * force / (c1 + c2) * np.sin(np.sqrt((c1 + c2) / m) * t / 2))


FUNCTIONS: dict[str, tuple[Model, int]] = {
    "borehole": (borehole, 8), "piston": (piston, 7), "ishigami": (ishigami, 3),
    "robot": (lambda u: abs((u[:, 4:] * np.exp(2j * np.pi * u[:, :4].cumsum(1))).sum(1)), 8),
    "g": (lambda u: ((abs(4 * u - 2) + G_WEIGHTS) / (1 + G_WEIGHTS)).prod(1), 8),
    "step": (lambda u: np.where(u[:, 0] + u[:, 1] / 2 > 0.7, 1 + u[:, 1], 0.3 * np.sin(3 * u[:, 0])), 4),
}
# The probabilities are by quadrature, after integrating the linear variables exactly.
PROBLEMS: dict[str, tuple[Model, int, float]] = {
    "four-branch": (four_branch, 2, 4.4573e-3), "four-branch-rare": (lambda z: four_branch(z) + 4, 2, 5.5965e-9),
    "linear": (lambda z: 4.75 - z.sum(1) / 10, 100, 1.0171e-6), "oscillator": (oscillator, 6, 9.131e-6),
}
SAMPLERS = {"subset": ot.SubsetSampling, "nais": ot.NAIS, "entropy": ot.StandardSpaceCrossEntropyImportanceSampling}


@njit(fastmath=True)
def condition(x: Array, y: Array, nugget: float, slopes: bool) -> tuple[float, float, Array, Array]:
    """The last row's kriging residual and variance (Matern 7/2), and their slopes by the log scales and nugget."""
    n, d = x.shape
    cov, decay = np.zeros((n, n)), np.zeros((n, n))
    for i in range(n):
        cov[i, i] = 1 + nugget
        for j in range(i):
            square = 0.0
            for k in range(d):
                square += (x[i, k] - x[j, k]) ** 2
            r = np.sqrt(square)
            e = np.exp(-r)
            cov[i, j] = cov[j, i] = (1 + r + square * (0.4 + r / 15)) * e
            decay[i, j] = -(3 + 3 * r + square) / 15 * e
    root, white = np.linalg.cholesky(cov), y.copy()
    for i in range(n):
        white[i] = (white[i] - root[i, :i] @ white[:i]) / root[i, i]
    sd, d_residual, d_variance = root[-1, -1], np.zeros(d + 1), np.zeros(d + 1)
    if slopes:
        a, b = np.zeros(n), white.copy()
        a[-1], b[-1] = sd, 0
        for i in range(n - 1, -1, -1):
            a[i], b[i] = a[i] / root[i, i], b[i] / root[i, i]
            for j in range(i):
                a[j], b[j] = a[j] - root[i, j] * a[i], b[j] - root[i, j] * b[i]
        for i in range(n):
            for j in range(i):
                for k in range(d):
                    change = decay[i, j] * (x[i, k] - x[j, k]) ** 2
                    d_residual[k] -= change * (a[i] * b[j] + a[j] * b[i])
                    d_variance[k] += change * 2 * a[i] * a[j]
        d_residual[d], d_variance[d] = -nugget * (a @ b), nugget * (a @ a)
    return white[-1] * sd, sd * sd, d_residual, d_variance


@njit
def deviance(logs: Array, x: Array, y: Array, blocks: Array) -> tuple[float, Array]:
    """Vecchia's deviance for each row, with the variance profiled out, and its gradient."""
    x, volume, squares = x * np.exp(logs[:-1]), 0.0, 0.0
    d_volume, d_squares = np.zeros_like(logs), np.zeros_like(logs)
    for rows in blocks:
        r, v, dr, dv = condition(x[rows], y[rows], np.exp(logs[-1]), True)
        volume, squares = volume + np.log(v), squares + r * r / v
        d_volume, d_squares = d_volume + dv / v, d_squares + (2 * dr - r * dv / v) * r / v
    return volume / len(blocks) + np.log(squares), d_volume / len(blocks) + d_squares / squares


def maximin_blocks(x: Array, size: int) -> Array:
    """Each row after its nearest predecessors in maximin order. The first few rows only condition."""
    distances, gaps = spatial.distance.cdist(x, x), np.full(len(x), np.inf)
    order, blocks = np.zeros(len(x), int), []
    for i in range(len(x)):
        order[i] = row = gaps.argmax()
        gaps = np.minimum(gaps, distances[row])
        if i > size:
            blocks.append(np.append(order[distances[row, order[:i]].argpartition(size)[:size]], row))
    return np.array(blocks)


def large(args: argparse.Namespace) -> Report:
    """Scaled Vecchia (Katzfuss, Guinness and Lawrence, 2022), with intervals calibrated on rows left out."""
    (f, d), rng = FUNCTIONS[args.function], np.random.default_rng(args.seed)
    truth = f(points := rng.random((20000, d)))
    fresh = truth + args.noise * truth.std() * rng.standard_normal(len(points))
    y = f(x := rng.random((args.rows, d))) + args.noise * truth.std() * rng.standard_normal(args.rows)
    centre, logs = y.mean(), np.append(np.zeros(d), -9)
    y, xs, bounds = y - centre, x[: args.subset], [(-12, 5)] * d + [(-31, 3 if args.noise else -31)]
    deviance(logs, xs, y, maximin_blocks(xs[:40], 30))
    start = process_time()
    for steps in (5, 10, 30):
        data = xs, y, maximin_blocks(xs * np.exp(logs[:-1]), 30)
        logs = optimize.minimize(deviance, logs, data, jac=True, bounds=bounds, tol=1e-5, options={"maxiter": steps}).x
    scale, nugget = np.exp(logs[:-1]), np.exp(logs[-1])
    tree = spatial.KDTree(x * scale, leafsize=64)

    def predict(at: Array, skip: int) -> tuple[Array, Array]:
        near = tree.query(at * scale, args.neighbours + skip)[1][:, skip:]
        residual, variance = np.transpose([
            condition(np.vstack((tree.data[rows], point)), np.append(y[rows], 0), nugget, False)[:2]
            for point, rows in zip(at * scale, near, strict=True)])
        return -residual, np.sqrt(variance)

    mean, sd = predict(x[-2000:], 1)
    width, fitted = np.quantile(abs(mean - y[-2000:]) / sd, 0.95), process_time()
    mean, sd = predict(points, 0)
    rmse = np.sqrt(np.mean((centre + mean - truth) ** 2))
    return {"rmse": rmse, "error": rmse / truth.std(), "coverage": np.mean(abs(centre + mean - fresh) <= width * sd),
            "fit_seconds": fitted - start, "predict_seconds": process_time() - fitted,
            "seconds": process_time() - start}


def saltelli(f: Model, d: int, runs: int, seed: int, resamples: int = 200) -> Array:
    """The first-order and total indices, and beneath them the half-widths of their 95% intervals."""
    problem = {"num_vars": d, "names": list(map(str, range(d))), "bounds": [[0, 1]] * d}
    x = sample(problem, runs // (d + 2), calc_second_order=False, seed=seed)
    s = analyze(problem, f(x), calc_second_order=False, num_resamples=resamples, seed=seed + 1)
    return np.array([[*s["S1"], *s["ST"]], [*s["S1_conf"], *s["ST_conf"]]])


def chaos(f: Model, d: int, runs: int, seed: int) -> Array:
    """The indices of the better of two LARS expansions, or of one by least squares where LARS is too slow."""
    x, fits, sparse = qmc.Sobol(d, seed=seed).random(runs), [], runs <= 2000
    ot.ResourceMap.SetAsString("LeastSquaresMetaModelSelection-DecompositionMethod", "Cholesky")
    for q in (0.5, 0.9) if sparse else (0.6,):
        basis = ot.OrthogonalProductPolynomialFactory(
            [ot.LegendreFactory()] * d, ot.HyperbolicAnisotropicEnumerateFunction(d, q))
        selection = ot.LeastSquaresMetaModelSelectionFactory(ot.LARS(), ot.CorrectedLeaveOneOut())
        fit = ot.FunctionalChaosAlgorithm(2 * x - 1, f(x)[:, None], ot.JointDistribution([ot.Uniform()] * d),
                                          ot.FixedStrategy(basis, 400), ot.LeastSquaresStrategy(*[selection] * sparse))
        fit.run()
        fits.append(fit.getResult())
    s = ot.FunctionalChaosSobolIndices(min(fits, key=lambda result: min(result.getErrorHistory(), default=0)))
    return np.array([[index(i) for index in (s.getSobolIndex, s.getSobolTotalIndex) for i in range(d)]])


def sobol(args: argparse.Namespace) -> Report:
    """The worst index's error, against a reference that is good to about 1e-5, or 3e-4 for the step."""
    (f, d), method = FUNCTIONS[args.function], chaos if args.method == "chaos" else saltelli
    truth, start = saltelli(f, d, 2**19 * (d + 2), 999, 2)[0], process_time()
    found = np.array([method(f, d, args.runs, seed) for seed in range(args.seeds)])
    misses = abs(found[:, 0] - truth)
    return {"error": np.median(misses.max(1)), "seconds": (process_time() - start) / args.seeds, "indices": list(truth),
            "half_width": np.median(found[:, 1].max(1)) if method is saltelli else None}


def probability(g: Model, d: int, method: str, level: int, seed: int) -> tuple[float, int]:
    """An estimate and the runs it took, with `level` runs a level. One that breaks down or overspends is zero."""
    batches: list[int] = []

    def counted(z: ot.Sample) -> Array:
        batches.append(len(z))
        if sum(batches) > 20 * level:
            raise RuntimeError("too many levels")
        return g(np.array(z))[:, None]

    ot.RandomGenerator.SetSeed(seed)
    output = ot.CompositeRandomVector(ot.PythonFunction(d, 1, func_sample=counted), ot.RandomVector(ot.Normal(d)))
    sampler = SAMPLERS[method](ot.ThresholdEvent(output, ot.Less(), 0))
    (sampler.setConditionalProbability if method == "subset" else sampler.setQuantileLevel)(0.1)
    sampler.setBlockSize(level // 10)
    sampler.setMaximumOuterSampling(10)
    with contextlib.suppress(RuntimeError, TypeError):
        sampler.run()
        return np.nan_to_num(sampler.getResult().getProbabilityEstimate()), sum(batches)
    return 0, sum(batches)


def rare(args: argparse.Namespace) -> Report:
    (g, d, truth), start = PROBLEMS[args.problem], process_time()
    found, runs = np.transpose([probability(g, d, args.method, args.level, seed) for seed in range(args.seeds)])
    return {"truth": truth, "error": np.sqrt(np.mean((found / truth - 1) ** 2)), "mean": found.mean(),
            "failed": np.mean(found == 0), "runs": runs.mean(), "seconds": (process_time() - start) / args.seeds}


def minimise(args: argparse.Namespace) -> Report:
    """BoTorch's log expected improvement after 2d + 2 Sobol points. `exact` tells it that there is no noise."""
    import torch
    from botorch import acquisition, fit_gpytorch_mll, models, optim, test_functions
    from gpytorch.mlls import ExactMarginalLogLikelihood

    f = test_functions.Branin() if args.function == "branin" else test_functions.Hartmann(6)
    (low, high), start, traces = f.bounds, process_time(), []
    cube = torch.tensor([[0.0] * f.dim, [1.0] * f.dim]).double()
    for seed in range(args.seeds):
        torch.manual_seed(seed)
        x = torch.tensor(qmc.Sobol(f.dim, seed=seed).random(2 * f.dim + 2))
        while len(y := f(low + x * (high - low))) < args.runs:
            noise = torch.full_like(y[:, None], 1e-6) * y.var() if args.method == "exact" else None
            model = models.SingleTaskGP(x, -y[:, None], noise)
            fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
            gain = acquisition.LogExpectedImprovement(model, -y.min())
            x = torch.cat((x, optim.optimize_acqf(gain, cube, q=1, num_restarts=10, raw_samples=512)[0]))
        traces.append(np.minimum.accumulate(y.numpy()) - f.optimal_value)
    return {"regret": np.median(traces, 0)[-1], "regrets": sorted(t[-1] for t in traces),
            "every_ten": list(np.median(traces, 0)[9::10]), "seconds": (process_time() - start) / args.seeds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)

    def add(run: Callable[..., Report], subject: str, names: Any, methods: list[str], **flags: float) -> None:
        sub = commands.add_parser(run.__name__, description=run.__doc__)
        sub.add_argument(subject, choices=names)
        sub.add_argument("--method", choices=methods, default=methods[0])
        for name, value in flags.items():
            sub.add_argument(f"--{name}", type=type(value), default=value)
        sub.set_defaults(run=run)

    add(large, "function", FUNCTIONS, ["vecchia"], rows=100000, noise=0.0, subset=3000, neighbours=140, seed=0)
    add(sobol, "function", FUNCTIONS, ["saltelli", "chaos"], runs=1000, seeds=10)
    add(rare, "problem", PROBLEMS, list(SAMPLERS), level=2000, seeds=20)
    add(minimise, "function", ["branin", "hartmann6"], ["default", "exact"], runs=30, seeds=10)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    ot.Log.Show(ot.Log.NONE)
    report = vars(args).pop("run")(args)
    print(json.dumps(vars(args) | report))


if __name__ == "__main__":
    main()
