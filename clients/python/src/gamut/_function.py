"""Calls the user's function on runs, and puts what it returns into answers."""

import contextlib
import dataclasses
import inspect
import random
import re
import reprlib
from collections.abc import Callable, Iterator, Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ._program import RefusedError
from ._spec import Spec, label

Line = dict[str, Any]
"""A line of the protocol: a run or a batch of them, or its answer. A batch's lists of numbers may be arrays."""


class Function:
    """A function with the parameters that it takes and the outputs that it gives. It can be pickled if f can."""

    def __init__(self, f: Callable[..., Any], parameters: Any, vectorised: bool, noise: Any = None) -> None:
        self.f, self.vectorised = f, vectorised
        self.name: str = getattr(f, "__name__", type(f).__name__)
        self.outputs: list[Spec] = []
        listed = {p["name"]: p for p in parameters if "name" in p} if isinstance(parameters, list) else {}
        self.choices = {name: _by_label(p["choices"]) for name, p in listed.items() if "choices" in p}
        self.whole = {
            n for n, p in listed.items() if p.get("type") == "integer" or isinstance(p.get("value"), Integral)
        }
        self.takes: set[str] = set()
        self.withheld: set[str] = set()
        with contextlib.suppress(ValueError):  # a compiled function may not say
            arguments = set(inspect.signature(f).parameters)
            self.takes = arguments - set(listed)
            # A calibration's noise may have parameters that are nothing to the model.
            self.withheld = set(re.findall(r"\w+", str(noise or ""))) - arguments if arguments & set(listed) else set()

    def answer(self, run: Line) -> Line:
        """Return the answer to a run or a batch. An exception says which it was."""
        returned = self._call(run)
        runs = (len(run["id"]),) if self.vectorised else ()
        outputs, derivatives = {}, {}
        for output in self.outputs:
            name = output["name"]
            if name not in returned:
                raise ValueError(f"{self.name} returned no output {name!r}, but {list(returned)}")
            shape = runs + ((output["length"],) if output.get("length") else ())
            outputs[name] = self._values(name, returned[name], shape, "choices" in output)
            if wanted := [(x, key) for x in run.get("derivatives", ()) if (key := f"d{name}/d{x}") in returned]:
                derivatives[name] = {x: self._values(key, returned[key], shape, False) for x, key in wanted}
        return {"id": run["id"], "outputs": outputs} | ({"derivatives": derivatives} if derivatives else {})

    def find_outputs(self, run: Line) -> list[Spec]:
        """Return the outputs that f gives for a run, or none if that failed and so does not show them."""
        returned = self._call(run)
        derivatives = {f"d{name}/d{x}" for name in returned for x in run["parameters"]}
        found = []
        for name, value in returned.items():
            if name in derivatives:
                continue
            values = np.asarray(value)
            if any(isinstance(item, str) for item in values.flat[:1]):
                example = f"outputs={{{name!r}: [{str(values.flat[0])!r}, ...], 'other': {{}}}}"
                raise RefusedError(f"{name!r} is text, so name all the outputs, and list its labels: {example}")
            if not self.vectorised and pd.isna(values).all():
                return []
            if values.ndim > 1 + self.vectorised:
                raise RefusedError(f"{name!r} has the shape {values.shape}, and must be a number or a series")
            series = values.ndim > self.vectorised
            found.append({"name": name} | ({"length": values.shape[-1]} if series else {}))
            runs = (len(run["id"]),) if self.vectorised else ()
            self._values(name, value, runs + values.shape[-1:] * series, False)
        return found

    def _call(self, run: Line) -> Mapping[str, Any]:
        arguments = {
            name: self._argument(name, value) for name, value in run["parameters"].items() if name not in self.withheld
        }
        seed = run["seed"]
        if "seed" in self.takes:
            arguments["seed"] = np.array(seed) if self.vectorised else seed
        if "rng" in self.takes:
            arguments["rng"] = np.random.default_rng(np.array(seed, dtype=np.uint32, ndmin=1))
        # Without this a run could not be repeated, and forked workers would all draw the same numbers.
        first = seed[0] if self.vectorised else seed
        random.seed(first)
        np.random.seed(first)
        try:
            return self._named(self.f(**arguments))
        except Exception as error:
            shown = (f"{name}={reprlib.repr(value)}" for name, value in arguments.items())
            error.add_note(f"Gamut called {self.name}({', '.join(shown)}).")
            raise

    def _argument(self, name: str, value: Any) -> Any:
        if choices := self.choices.get(name):
            if not self.vectorised:
                return choices[value]
            mixed = len({type(choice) for choice in choices.values()} - {int}) > 1
            return np.array([choices[item] for item in value], dtype=object if mixed else None)
        number = int if name in self.whole else float
        return np.array(value, dtype=number) if self.vectorised else number(value)

    def _named(self, returned: Any) -> Mapping[str, Any]:
        names = [output["name"] for output in self.outputs]
        match returned:
            case dict() | Mapping() | pd.DataFrame():
                return {str(name): value for name, value in returned.items()}
            case pd.Series() if not self.vectorised and returned.index.inferred_type == "string":
                return self._named(returned.to_dict())
            case tuple() if hasattr(returned, "_asdict"):
                return self._named(returned._asdict())
            case None:
                raise TypeError(f"{self.name} returned None; return its outputs, or NaN for a run that fails")
            case _ if dataclasses.is_dataclass(returned):
                return {field.name: getattr(returned, field.name) for field in dataclasses.fields(returned)}
            case float() if returned != returned and not self.vectorised:
                return dict.fromkeys(names or ["y"], returned)
            case tuple():
                parts = list(returned)
            case list() if len(names) > 1:
                parts = returned
            case _ if len(names) > 1:
                parts = list(np.atleast_1d(returned).T if self.vectorised else np.atleast_1d(returned))
            case _:
                return {names[0] if names else "y": returned}
        if names and len(names) != len(parts):
            raise ValueError(f"{self.name} returned {len(parts)} values for the outputs {names}")
        return dict(zip(names or [f"y{i + 1}" for i in range(len(parts))], parts, strict=True))

    def _values(self, name: str, value: Any, shape: tuple[int, ...], labels: bool) -> Any:
        if isinstance(value, float) and (not shape and not labels or value != value and not self.vectorised):
            return value if value == value else None
        values = np.asarray(value, dtype=object if labels else None)
        if values.shape != shape:
            wanted = "a value or a row for each run" if self.vectorised else "a number, or a series of its `length`"
            raise ValueError(f"{name!r} has the shape {values.shape}, and must have {shape}: {wanted}")
        if labels:
            texts = [None if pd.isna(item) else label(item) for item in values.flat]
            return texts if shape else texts[0]
        if values.dtype.kind in "cSU":
            raise TypeError(f"{name!r} is {reprlib.repr(value)}, and must be real, or have its labels in `outputs`")
        return values.astype(float) if self.vectorised else values.astype(float).tolist()


def _by_label(choices: Any) -> dict[Any, Any]:
    """Return choices by what the program sends for them: their label or, if all are numbers, the number."""
    table: dict[Any, Any] = {label(choice): choice for choice in choices}
    with contextlib.suppress(ValueError):
        table |= {float(text): choice for text, choice in table.items()}
    return table


@contextlib.contextmanager
def keeping_random_state() -> Iterator[None]:
    """Put back the global generators, which each call seeds."""
    python, numpy = random.getstate(), np.random.get_state(legacy=False)
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
