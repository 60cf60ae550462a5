"""An interrupted job goes on, unless its function has changed."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

import gamut
from gamut._fingerprint import fingerprint

LINE = {"x": (0, 1)}
CELL = """
import functools, threading
import numpy as np, pandas as pd
RATE, TABLE, FRAME, LOCK = 2, np.zeros(5000), pd.DataFrame({"u": ["v"]}), threading.Lock()
class Base:
    @property
    def size(self): return 3
class Thing(Base):
    def __init__(self): self.tags = {"p", "q", "r"}
@functools.cache
def helper(x): return x + 4
def make(scale): return functools.partial(np.vectorize(lambda x, by: scale * x * by), by=8)
scaled, thing = make(5), Thing()
def f(x, offset=6):
    with LOCK:
        return [RATE * helper(x) for _ in TABLE][0] + scaled(x) + thing.size + len(FRAME) + offset + 7
"""


def define(text):
    cell = {"__name__": "__main__"}
    exec(text, cell)
    return cell["f"]


@pytest.mark.parametrize(
    "edit",
    [
        ("= 2,", "= 2.5,"),
        ("np.zeros(5000)", "np.eye(5000, 1, -2500)[:, 0]"),
        ('["v"]', '["w"]'),
        ("return 3", "return 30"),
        ('"r"', '"s"'),
        ("+ 4", "- 4"),
        ("make(5)", "make(50)"),
        ("by=8", "by=80"),
        ("offset=6", "offset=60"),
        ("+ 7", "+ 70"),
    ],
)
def test_a_fingerprint_sees_all_that_a_function_reaches(edit):
    assert fingerprint(define(CELL)) != fingerprint(define(CELL.replace(*edit)))


def test_a_fingerprint_outlasts_comments_and_the_process():
    assert fingerprint(define(CELL)) == fingerprint(define("# moved down\n" + CELL))
    script = CELL + "from gamut._fingerprint import fingerprint; print(fingerprint(f).objects)"
    env = {**os.environ, "PYTHONPATH": str(Path(gamut.__file__).parents[1])}
    first, second = (subprocess.check_output([sys.executable, "-c", script], env=env) for _ in range(2))
    assert first == second


@pytest.mark.parametrize("text", ["import physics\ndef f(): physics.g()", "def f(): import physics"])
def test_a_fingerprint_sees_the_users_modules(text, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    seen = []
    for value in ("1", "22"):
        Path("physics.py").write_text(f"def g(): return {value}")
        importlib.invalidate_caches()
        seen.append(fingerprint(define(text)))
        sys.modules.pop("physics", None)
    assert seen[0] != seen[1]


class Interrupted:
    """Puts out x times a factor from outside Python's objects, and is interrupted on its tenth call."""

    def __init__(self):
        self.calls = 0

    def __call__(self, x):
        self.calls += 1
        if self.calls == 10:
            raise KeyboardInterrupt
        return x * float(os.environ["FACTOR"])


@pytest.fixture
def interrupted(monkeypatch):
    monkeypatch.setenv("FACTOR", "2")
    f = Interrupted()
    with pytest.raises(KeyboardInterrupt):
        gamut.simulate(f, LINE, runs=20, outputs=["y"])
    return f


def test_the_same_call_goes_on(interrupted):
    result = gamut.simulate(interrupted, LINE, runs=20, outputs=["y"])
    assert result.runs.eval("y == 2*x").all()
    assert interrupted.calls == 20 + 1 + 1  # the one that was cut short, and the one that checks f
    assert gamut.simulate(interrupted, LINE, runs=20, outputs=["y"]).folder != result.folder


def test_a_killed_script_goes_on_and_ends_as_an_unbroken_one():
    script = (
        "import gamut, os\n"
        "def f(x):\n"
        "    with open('log', 'a') as log: print(len(x), file=log)\n"
        "    if len(open('log').readlines()) == 4: os._exit(9)\n"
        "    return x**8\n"
        "print(gamut.explore(f, {'x': (0, 1)}, runs=300, vectorised=True).folder.name)"
    )
    env = {**os.environ, "PYTHONPATH": str(Path(gamut.__file__).parents[1])}
    names = [subprocess.run([sys.executable, "-c", script], env=env, capture_output=True).stdout for _ in range(3)]
    assert names == [b"", b"f-1\n", b"f-2\n"]
    assert gamut.Result("out/f-1").runs.equals(gamut.Result("out/f-2").runs)


def test_a_change_outside_python_starts_afresh(interrupted, monkeypatch):
    monkeypatch.setenv("FACTOR", "3")
    with pytest.raises(gamut.RefusedError, match="another function"):
        gamut.simulate(interrupted, LINE, runs=20, outputs=["y"], out="out/Interrupted-1")
    assert gamut.simulate(interrupted, LINE, runs=20, outputs=["y"]).runs.eval("y == 3*x").all()


def test_a_named_folder_is_tied_to_its_function_and_its_files():
    def simulate(text, **options):
        return gamut.simulate(define(text), LINE, points={"sobol": 4}, **options).runs.y.max()

    # At the first point, 0, no version of these gives another answer.
    reads = "def f(x): return x * float(open('factor').read())"
    Path("factor").write_text("4")
    assert simulate(reads, out="kept") == simulate(reads, out="kept") == 3
    with pytest.raises(gamut.RefusedError, match="another function"):
        simulate(reads + " * 2", out="kept")
    Path("factor").write_text("8")
    with pytest.raises(gamut.RefusedError, match="another function"):
        simulate(reads, out="kept")
    assert simulate(reads, out="vouched", version="1") == simulate(reads + " * 2", out="vouched", version="1") == 6


def test_a_function_that_never_worked_may_be_mended():
    Path("mine").mkdir()
    with pytest.raises(NameError):
        gamut.simulate(define("def f(x): return z"), LINE, runs=4, outputs=["y"], out="mine")
    assert len(gamut.simulate(define("def f(x): return x"), LINE, runs=4, outputs=["y"], out="mine").runs) == 4
