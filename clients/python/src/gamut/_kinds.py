"""A function for each kind of job. Each takes the options of `run`, and any field of its spec."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ._job import run
from ._result import Result
from ._spec import FilePath, Model, Parameters, of_model

Table = pd.DataFrame | FilePath | Mapping[str, Any]
_MODEL_MARKS = {"builtin", "job", "model", "outputs", "sbml"}


def explore(model: Model, parameters: Parameters | None = None, runs: int | None = None, **options: Any) -> Result:
    """Find what a model can do, rare behaviours included, and which parameters bring each about."""
    return _run("explore", model, parameters, runs=runs, **options)


def simulate(
    model: Model,
    parameters: Parameters | None = None,
    runs: int | None = None,
    *,
    points: Table | Result | None = None,
    **options: Any,
) -> Result:
    """Run a model at `points`: a table or an earlier job's. Without them, at a Latin hypercube of `runs` points."""
    if points is None and runs is not None:
        points, runs = {"lhs": runs}, None
    return _run("simulate", model, parameters, runs=runs, points=points, **options)


def design(
    model: Model | Parameters | None = None,
    parameters: Parameters | None = None,
    size: int | None = None,
    **options: Any,
) -> Result:
    """Choose `size` points. With a model, run them in stages and fit an emulator. Without, parameters come first."""
    if size is None:
        size = options.pop("runs", None)
    if isinstance(model, list | tuple) or isinstance(model, Mapping) and not _MODEL_MARKS & model.keys():
        return _run("design", None, model, size=size, **options)
    return _run("design", model, parameters, size=size, **options)  # type: ignore[arg-type]


def emulate(source: Table | Model, parameters: Parameters | None = None, **options: Any) -> Result:
    """Fit an emulator to a table of runs or a job's, or to a model by a sequential design of `runs` points."""
    is_path = isinstance(source, str | os.PathLike)
    is_table = is_path and os.path.splitext(str(source))[1] not in ("", ".yaml", ".yml", ".json")
    if is_table or isinstance(source, pd.DataFrame | Result):
        return _run("emulate", None, parameters, data=source, **options)
    return design(source, parameters, **options)


def calibrate(
    model: Model, parameters: Parameters | None = None, observed: Table | None = None, **options: Any
) -> Result:
    """Find the parameters that fit what was `observed`: a table, or outputs by name as the model would return them."""
    if isinstance(observed, Mapping) and not observed.keys() & {"file", "csv", "dataset"}:
        observed = pd.DataFrame(observed) if "t" in observed else _one_row(observed)
    return _run("calibrate", model, parameters, observed=observed, **options)


def sensitivity(model: Model, parameters: Parameters | None = None, runs: int | None = None, **options: Any) -> Result:
    """Find how much each parameter matters to each output."""
    return _run("sensitivity", model, parameters, runs=runs, **options)


def probability(model: Model, parameters: Parameters | None = None, where: str | None = None, **options: Any) -> Result:
    """Find the chance that the outputs meet the condition `where`, however small it is."""
    return _run("probability", model, parameters, where=where, **options)


def _run(kind: str, model: Model | None, parameters: Parameters | None, **options: Any) -> Result:
    return run(of_model(kind, model), parameters=parameters, **options)


def _one_row(outputs: Mapping[str, Any]) -> pd.DataFrame:
    row: dict[str, Any] = {}
    for name, value in outputs.items():
        row |= {f"{name}[{i}]": item for i, item in enumerate(value)} if np.ndim(value) else {name: value}
    return pd.DataFrame([row])
