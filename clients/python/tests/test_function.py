"""What a function is given, and what it may return."""

import collections
import dataclasses
import enum
import math
import multiprocessing
import os
import random
import traceback
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import gamut
from gamut._function import Function

LINE = {"x": (0, 1)}
Pair = collections.namedtuple("Pair", "u v")
Wind = enum.Enum("Wind", "calm gale")


@dataclasses.dataclass
class Fields:
    u: float
    v: list


def outputs_of(f, x, declared=()):
    vectorised = isinstance(x, list)
    run = {"id": [0, 1] if vectorised else 0, "seed": [1, 2] if vectorised else 1, "parameters": {"x": x}}
    function = Function(f, [{"name": "x"}], vectorised)
    function.outputs = [{"name": name} for name in declared] or function.find_outputs(run)
    return function.answer(run)["outputs"]


@pytest.mark.parametrize(
    ("f", "x", "declared", "want"),
    [
        (lambda x: np.float32(x), 2, "", {"y": 2}),
        (lambda x: x > 1, 2, "", {"y": 1}),
        (lambda x: (x, [1, x]), 2, "", {"y1": 2, "y2": [1, 2]}),
        (lambda x: np.array([1, x]), 2, "", {"y": [1, 2]}),
        (lambda x: np.array([1, x]), 2, "uv", {"u": 1, "v": 2}),
        (lambda x: Pair(1, x), 2, "", {"u": 1, "v": 2}),
        (lambda x: Fields(1, [x]), 2, "", {"u": 1, "v": [2]}),
        (lambda x: pd.Series({"u": 1, "v": x}), 2, "", {"u": 1, "v": 2}),
        (lambda x: {"u": x, "note": "text"}, 2, "u", {"u": 2}),
        (lambda x: math.nan, 2, "uv", {"u": None, "v": None}),
        (lambda x: np.outer(x, [1, 2, 3]), [1, 2], "", {"y": [[1, 2, 3], [2, 4, 6]]}),
        (lambda x: np.column_stack([x, 10 * x]), [1, 2], "uv", {"u": [1, 2], "v": [10, 20]}),
        (lambda x: pd.DataFrame({"u": x}), [1, 2], "", {"u": [1, 2]}),
    ],
)
def test_returned(f, x, declared, want):
    assert {name: np.asarray(y).tolist() for name, y in outputs_of(f, x, declared).items()} == want


@pytest.mark.parametrize(
    ("f", "x", "want"),
    [
        (lambda x: None, 2, "returned None"),
        (lambda x: x**0.5, -2, "must be real"),
        (lambda x: {"regime": "steady"}, 2, "list its labels"),
        (lambda x: np.eye(2), 2, "a number or a series"),
        (lambda x: x.sum(), [1, 2], "for each run"),
        (lambda x: np.outer([1, 2, 3], x), [1, 2], "for each run"),
    ],
)
def test_what_cannot_be_returned(f, x, want):
    with pytest.raises((TypeError, ValueError), match=want):
        outputs_of(f, x)


def test_arguments_come_as_they_were_given():
    parameters = {
        "x": (0, 1),
        "n": range(1, 4),
        "on": [True, False],
        "wind": list(Wind),
        "shape": [math.sin, None],
        "code": ["1", "2", "3"],
        "mesh": np.int64(4),
        "tag": "=1+1",
        "load": {"prior": {"normal": {"mean": 50, "sd": 1}}},
    }

    def f(x, n, on, wind, shape, code, mesh, tag, load):
        assert [type(value) for value in (x, n, on, wind, code, mesh)] == [float, int, bool, Wind, str, int]
        assert shape in (math.sin, None) and tag == "=1+1" and 40 < load < 60
        return n + 10 * on

    runs = gamut.simulate(f, parameters, points={"sobol": 16}).runs
    assert runs.y.equals(runs.n + 10 * runs.on)
    assert set(runs.n) == {1, 2, 3} and set(runs["shape"]) == {"sin", "None"} and set(runs.tag) == {"=1+1"}


def noisy(x, seed, rng):
    return {"python": random.random(), "numpy": np.random.rand(), "rng": rng.random(), "own": seed}


@pytest.mark.filterwarnings("ignore:.*fork")
def test_random_numbers_follow_the_seed_on_any_executor():
    state = random.getstate()
    runs = gamut.simulate(noisy, LINE, runs=12).runs
    assert random.getstate() == state
    assert runs.own.equals(runs.seed) and (runs.nunique() == 12).all()
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork" if os.name == "posix" else None)) as processes:
        assert gamut.simulate(noisy, LINE, runs=12, executor=processes, parallel=3).runs.equals(runs)


def brittle(x):
    return 1 / (x < 0.75)


@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor(2)])
def test_an_exception_comes_with_its_traceback(executor):
    with pytest.raises(ZeroDivisionError) as raised:
        gamut.simulate(brittle, LINE, points={"sobol": 8}, outputs=["y"], executor=executor)
    shown = "".join(traceback.format_exception(raised.value))
    assert "return 1 / (x < 0.75)" in shown and "Gamut called brittle(x=0." in shown


def test_exceptions_may_be_recorded():
    runs = gamut.simulate(brittle, LINE, runs=8, on_error="record").runs
    assert runs.y.isna().equals(runs.x >= 0.75)
    assert set(runs.error.dropna()) == {"ZeroDivisionError: division by zero"}
    for outputs in (None, ["y"]):
        with pytest.raises(gamut.GamutError, match="failed") as raised:
            gamut.simulate(brittle, {"x": (0.8, 1)}, runs=20, on_error="record", outputs=outputs)
        assert isinstance(raised.value.__cause__, ZeroDivisionError)
