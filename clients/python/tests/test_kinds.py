"""Each kind of job, against a closed form."""

import html
import math
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gamut
from gamut._result import to_csv

SQUARE = {"a": (0, 1), "b": (0, 1)}
NORMALS = {name: {"prior": {"normal": {"mean": 0, "sd": 1}}} for name in "ab"}


def test_explore_and_use_the_result():
    def oscillator(damping, drive):
        spring, friction = 1 - drive**2, 2 * damping * drive
        return {"amplitude": 1 / math.hypot(spring, friction), "lag": math.atan2(friction, spring)}

    result = gamut.explore(oscillator, {"damping": (0.05, 1), "drive": (0, 5)}, runs=600)
    assert result["runs"] + result["report_runs"] <= 600
    for run in result.samples.itertuples():
        assert run.amplitude == oscillator(run.damping, run.drive)["amplitude"]
    drawn = result.sample(50, where="amplitude > 3")
    assert np.mean([oscillator(**point)["amplitude"] > 3 for point in drawn.to_dict("records")]) > 0.7
    assert np.isfinite(result.density(drawn).log_density).all()
    assert result.behaviours["share.learned"].sum() == pytest.approx(1)
    assert "600 runs" in repr(result)
    assert html.escape(result.report.read_text()) in result._repr_html_()
    assert gamut.Result(result.folder).runs.equals(result.runs)


def test_labels_series_and_priors_give_a_probability():
    def f(a, b):
        return {"regime": np.where(a + b > 2, "high", "low"), "path": np.outer(a, [1, 2])}

    outputs = {"regime": ["low", "high"], "path": {"length": 2}}
    result = gamut.explore(f, NORMALS, runs=2000, outputs=outputs, vectorised=True)
    assert result.runs.eval("(regime == 'high') == (a + b > 2) and `path[1]` == 2*a").all()
    chance = result.probability('regime == "high"')
    assert chance.lower < chance.value == pytest.approx(math.erfc(1) / 2, rel=0.5)


def test_design_simulate_emulate_with_derivatives():
    def f(a, b):
        return {"y": np.sin(3 * a) + b, "dy/da": 3 * np.cos(3 * a), "dy/db": np.ones_like(b)}

    design = gamut.design(SQUARE, size=8, criterion="projection")
    runs = gamut.simulate(f, SQUARE, points=design, derivatives=True, vectorised=True).runs
    assert runs.a.tolist() == design.points.a.tolist()
    assert runs["dy/da"].tolist() == (3 * np.cos(3 * runs.a)).tolist()

    emulator = gamut.emulate(runs, inputs=["a", "b"], kernel={"type": "gaussian"})
    predicted = emulator.predict(pd.DataFrame({"a": [0.3, 0.6], "b": 0.5}, index=[7, 3]), gradient=True)
    assert predicted.y[7] == pytest.approx(math.sin(0.9) + 0.5, abs=0.01)
    assert predicted["dy/db"][3] == pytest.approx(1, abs=0.05)
    assert set(emulator.indices.input) == {"a", "b"}


def test_sequential_design_calls_the_function_no_more_than_asked():
    calls = []

    def f(a, b):
        calls.append(a)
        return a**2 + b

    result = gamut.design(f, SQUARE, size=12, outputs=["cost"], stages=[8, 4], kernel={"type": "gaussian"})
    assert len(calls) == len(result.runs) == 12
    assert result.predict({"a": 0.5, "b": 0.5}).cost[0] == pytest.approx(0.75, abs=0.01)


def test_an_emulator_stands_in_for_its_function():
    emulator = gamut.emulate(lambda a, b: a + 2 * b, SQUARE, runs=10, stages=[10])
    assert gamut.simulate(emulator, runs=5).runs.eval("abs(y - a - 2*b)").max() < 0.01


def test_sensitivity():
    result = gamut.sensitivity(lambda a, b: a + 2 * b, NORMALS, runs=500, vectorised=True)
    assert result.indices.set_index("input")["first.value"].to_dict() == pytest.approx({"a": 0.2, "b": 0.8}, abs=0.03)


def test_calibrate():
    def f(a):
        return {"y": a, "path": np.outer(a, [1, 1])}

    # Three observations of variance 1, and the prior, give a normal posterior of mean 6/4 and variance 1/4.
    noise = {name: {"normal": {"sd": "sigma"}} for name in ("y", "path")}
    parameters, observed = {"a": NORMALS["a"], "sigma": 1}, {"y": 1, "path": [2, 3]}
    result = gamut.calibrate(f, parameters, observed, noise=noise, runs=5000, vectorised=True)
    for draws in (result.posterior.a, result.sample(2000).a):
        assert (draws.mean(), draws.std()) == pytest.approx((1.5, 0.5), abs=0.08)


def test_models_of_a_spec():
    formula = {"outputs": [{"name": "y", "value": "2*a"}]}
    assert gamut.simulate(formula, SQUARE, runs=5).runs.eval("y == 2*a").all()
    assert {"S", "I", "R"} <= set(gamut.simulate("sir", runs=3).runs)

    Path("specs").mkdir()
    Path("specs/points.csv").write_text("y,code\n0.5,007\n")
    Path("specs/job.yaml").write_text(
        "kind: simulate\npoints: {file: points.csv}\n"
        "parameters: [{name: y, min: 1e-3, max: 1}, {name: code, choices: [007, no]}]\n"
        "model: {outputs: [{name: z, value: '3*y + (code == \"007\")'}]}"
    )
    assert gamut.run("specs/job.yaml").runs.z.tolist() == [2.5]
    assert len(gamut.simulate("specs/job.yaml", runs=4).runs) == 4
    assert gamut.run("specs/job.yaml", lambda y, code: {"n": y + len(code)}).runs.n.tolist() == [3.5]


def test_a_refusal_names_the_field_and_leaves_nothing():
    with pytest.raises(gamut.RefusedError, match="replicats.*replicates"):
        gamut.simulate(lambda a, b: a, SQUARE, runs=3, replicats=2)
    with pytest.raises(gamut.RefusedError, match=r"write a range as \(0, 1\)"):
        gamut.explore(lambda a: a, {"a": [0, 1]})
    assert not list(Path("out").iterdir())


@pytest.mark.skipif("GAMUT_TEST_SERVICE" not in os.environ, reason="needs a service")
def test_a_service_gives_the_same_and_resumes():
    service, calls = os.environ["GAMUT_TEST_SERVICE"], []

    def f(a, b):
        calls.append(len(a))
        if len(calls) == 3:
            raise KeyboardInterrupt
        return a - b

    def simulate(**options):
        points = pd.DataFrame({"a": np.linspace(0, 1, 40), "b": 0.5})
        return gamut.simulate(f, SQUARE, points=points, outputs=["y"], vectorised=True, batch=10, **options)

    with pytest.raises(KeyboardInterrupt):
        simulate(service=service)
    there = simulate(service=service)
    assert sum(calls) == 40 + 10 + 10  # the batch that was cut short, and the one that checks f
    assert there.job and there.runs.equals(simulate().runs)
    again = gamut.simulate({"outputs": [{"name": "z", "value": "a"}]}, SQUARE, points=there, service=service)
    assert again.runs.z.equals(there.runs.a)


def test_probability():
    result = gamut.probability(lambda a, b: a + b, NORMALS, "y > 6", runs=5000, vectorised=True)
    assert result.probability().value == pytest.approx(math.erfc(3) / 2, rel=0.3)


def test_a_frame_of_numbers_is_written_as_pandas_would():
    random = np.random.default_rng(1)
    numbers = random.normal(size=5000) * 10.0 ** random.integers(-30, 30, 5000)
    frame = pd.DataFrame({"a,b": [*numbers, np.inf, -0.0, 2.0], "n": random.integers(-(2**62), 2**62, 5003)})
    for part in frame, frame[["a,b"]], frame.where(frame > 0), frame.astype("float32"), frame.head(0):
        assert to_csv(part) == part.to_csv(index=False, lineterminator="\n").encode()
