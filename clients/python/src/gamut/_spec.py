"""Turns Python's values into a spec."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ._program import RefusedError, call
from ._result import Result, to_csv

Spec = dict[str, Any]
FilePath = str | os.PathLike[str]
Model = Callable[..., Any] | Mapping[str, Any] | FilePath | Result
"""A function, a model as a spec has it, a YAML file, the name of a bundled model, or an emulator."""
Parameters = Mapping[str, Any] | Sequence[Mapping[str, Any]] | FilePath
Outputs = Mapping[str, Any] | Sequence[str | Mapping[str, Any]]

_TABLE_FIELDS = ("candidates", "covariance", "data", "keep", "observed", "points", "region")
_MODEL_FIELDS = ("model", "parameters", "constraints", "behaviours")


def read(source: Mapping[str, Any] | FilePath) -> Spec:
    """Return a copy of a mapping, or a YAML file as the program reads it."""
    if isinstance(source, Mapping):
        return dict(source)
    path = Path(source).absolute()
    spec: Spec = json.loads(
        call("check", "--as-written", str(path)),
        object_hook=lambda fields: fields | {"file": str(path.parent / fields["file"])} if "file" in fields else fields,
    )
    return spec


def of_model(kind: str, model: Model | None) -> Spec:
    """Return the spec of a job on a model. From a spec of another kind it takes only the model's own fields."""
    if model is None or callable(model) or isinstance(model, Result):
        return {"kind": kind} | ({} if model is None else {"model": model})
    if isinstance(model, str) and not Path(model).suffix:
        return {"kind": kind, "model": {"builtin": model}}
    spec = read(model)
    if "model" not in spec:
        spec = {"model": spec}
    elif spec.get("kind") != kind:
        kept = _MODEL_FIELDS if kind in ("explore", "sensitivity") else _MODEL_FIELDS[:-1]
        spec = {field: spec[field] for field in kept if field in spec}
    return spec | {"kind": kind}


def list_parameters(given: Parameters) -> Any:
    """Return parameters as a spec lists them, or the SALib file that does."""
    if isinstance(given, str | os.PathLike):
        return Path(given)
    if not isinstance(given, Mapping):
        return list(given)
    if list(given) == ["file"] and isinstance(given["file"], str):
        return Path(given["file"])
    return [{"name": name, **_parameter(name, value)} for name, value in given.items()]


def _parameter(name: str, value: Any) -> Mapping[str, Any]:
    match value:
        case Mapping():
            return value
        case range(step=1):
            return {"min": value.start, "max": value.stop - 1, "type": "integer"}
        case tuple([low, high]) if _is_number(low) and _is_number(high):
            return {"min": low, "max": high}
        case list([low, high]) if _is_number(low) and _is_number(high):
            raise RefusedError(f"{name}: write a range as ({low}, {high}), and two choices as {{'choices': {value}}}")
        case list() | range():
            return {"choices": list(value)}
        case tuple() | np.ndarray():
            raise RefusedError(f"{name}: write a range as (min, max), and choices as a list")
    return {"value": value} if _is_number(value) else {"choices": [value]}


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def list_outputs(given: Outputs) -> list[Spec]:
    """Return outputs as a spec lists them. A list beside a name holds its labels, and text its expression."""
    if not isinstance(given, Mapping):
        items = [given] if isinstance(given, str) else given
        return [{"name": item} if isinstance(item, str) else dict(item) for item in items]
    short: dict[type, str] = {list: "choices", str: "value"}
    return [{"name": name, **({short[type(v)]: v} if type(v) in short else v or {})} for name, v in given.items()]


def label(choice: Any) -> str:
    """Return the text that stands for a choice in specs and tables."""
    if isinstance(choice, bool | np.bool_):
        return "true" if choice else "false"
    return str(getattr(choice, "__name__", choice))


def with_sources(spec: Spec) -> Spec:
    """Return a spec whose tables are given in the form that each field takes."""
    spec = dict(spec)
    for field in _TABLE_FIELDS:
        if isinstance(spec.get(field), str):
            spec[field] = Path(spec[field])
    if isinstance(candidates := spec.get("candidates"), pd.DataFrame | Path):
        spec["candidates"] = {"table": candidates}
    if isinstance(data := spec.get("data"), Result):
        spec["data"] = data.folder / "runs.csv"
    if isinstance(keep := spec.get("keep"), Result):
        spec["keep"] = keep.folder / "design.csv"
    if isinstance(covariance := spec.get("covariance"), np.ndarray):
        spec["covariance"] = pd.DataFrame(covariance).add_prefix("site")
    return spec


def write(spec: Spec, folder: Path, remote: bool = False) -> Path:
    """Write a spec and its tables into a folder, under names that follow from their contents."""

    def store(stem: str, suffix: str, data: bytes) -> Path:
        path = folder / f"{stem}-{hashlib.sha256(data).hexdigest()[:12]}{suffix}"
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path

    def plain(value: Any, field: str = "") -> Any:
        match value:
            case pd.DataFrame():
                return {"file": store(field, ".csv", to_csv(value)).name}
            case Result():
                return {"job": plain(value.job if remote and value.job else value.folder, "job")}
            case str() | os.PathLike() if field == "file" or field == "job" and os.path.isdir(value):
                return os.path.abspath(value)
            case os.PathLike():
                return {"file": os.path.abspath(value)}
            case Mapping():
                return {key: plain(item, key) for key, item in value.items() if item is not None}
            case list() | tuple() | range():
                return [label(item) if field == "choices" else plain(item) for item in value]
            case np.ndarray() | np.generic():
                return value.tolist()
        return value

    return store("spec", ".json", json.dumps(plain(spec), indent=1, allow_nan=False).encode())
