"""The package where its users have it: beside Mesa, in a notebook, and from a wheel."""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gamut

PROJECT = Path(__file__).parents[1]


def test_a_mesa_model():
    schelling = pytest.importorskip("mesa.examples.basic.schelling.model")

    def segregation(density, homophily, seed):
        model = schelling.Schelling(width=8, height=8, density=density, homophily=homophily, seed=seed)
        for _ in range(5):
            model.step()
        return {"happy": model.happy / len(model.agents), "course": model.datacollector.model_vars["pct_happy"][:5]}

    runs = gamut.simulate(segregation, {"density": (0.5, 0.9), "homophily": (0, 1)}, runs=20).runs
    assert runs.happy.corr(runs.homophily) < -0.7
    last = runs.iloc[-1]
    replayed = segregation(last.density, last.homophily, int(last.seed))
    assert (last.happy, last["course[4]"]) == (replayed["happy"], replayed["course"][4])


def test_a_notebook_shows_progress_and_the_report(monkeypatch):
    nbformat, nbclient = pytest.importorskip("nbformat"), pytest.importorskip("nbclient")
    monkeypatch.setenv("PYTHONPATH", str(PROJECT / "src"))
    cell = nbformat.v4.new_code_cell(
        "import time, gamut\ndef f(x):\n    time.sleep(0.05)\n    return x\ngamut.simulate(f, {'x': (0, 1)}, runs=20)"
    )
    notebook = nbformat.v4.new_notebook(cells=[cell])
    nbclient.NotebookClient(notebook).execute()
    *messages, shown = notebook.cells[0].outputs
    assert "simulating" in "".join(message.text for message in messages)
    assert shown.data["text/html"].startswith("<iframe")


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manual(page):
    blocks = re.findall(r"```python\n(.*?)```", (PROJECT.parents[1] / page).read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    names = {"__name__": "__main__"}
    for block in blocks:
        if "mesa" in block:
            pytest.importorskip("mesa.examples")
        exec(block, names)


@pytest.mark.skipif(os.environ.get("GAMUT_TEST_TOOLS") != "required", reason="links the program again")
def test_the_wheel_is_all_that_it_takes(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=PROJECT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert not wheel.stem.endswith("any")
    venv.create("fresh")
    python = tmp_path / "fresh/bin/python"
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", python, "install", "--no-index", "--no-deps", wheel], check=True
    )
    env = {
        "PATH": str(python.parent),
        "PYTHONPATH": os.pathsep.join(str(Path(m.__file__).parents[1]) for m in (np, pd)),
    }
    script = "import gamut; print(gamut.simulate(lambda x: 3 * x, {'x': (0, 1)}, points={'sobol': 2}).runs.y[1])"
    assert subprocess.check_output([python, "-c", script], env=env) == b"1.5\n"
    assert subprocess.check_output(["gamut", "version"], env=env).startswith(b"gamut version")
