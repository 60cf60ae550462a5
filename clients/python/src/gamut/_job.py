"""Runs a job, here or in a service."""

import contextlib
import json
import os
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from types import TracebackType
from typing import IO, Any, Literal

from . import _spec
from ._folder import Folder
from ._function import Function, Line, keeping_random_state
from ._program import GamutError, RefusedError, call, follow
from ._result import Result
from ._serve import Server, read_runs
from ._spec import FilePath, Model, Outputs, Parameters, Spec

_TRIAL_POINTS = 11
"""How many points may be tried to learn a function's outputs. A prime is seldom a series' length too."""


def run(
    spec: Mapping[str, Any] | FilePath,
    model: Model | None = None,
    *,
    parameters: Parameters | None = None,
    outputs: Outputs | None = None,
    runs: int | None = None,
    out: FilePath | None = None,
    vectorised: bool = False,
    batch: int = 10_000,
    on_error: Literal["raise", "record"] = "raise",
    executor: Executor | None = None,
    parallel: int | None = None,
    version: str | None = None,
    service: str | None = None,
    progress: bool = True,
    flags: Sequence[str] = (),
    **fields: Any,
) -> Result:
    """Run a spec, which is a mapping or a YAML file. The function for each kind of job takes these options too.

    Args:
        model: Takes the place of the spec's own. A function gets each parameter by name, and `seed` or a NumPy
            `rng` if it has such an argument. It returns a number, a series, a tuple, or outputs by name.
        parameters: By name, each as `(min, max)`, a `range`, a list of choices, a fixed value or a spec's fields.
        outputs: A function's outputs: their names, or by name their labels or a spec's fields. Without this, one
            extra call finds them.
        runs: The budget of runs.
        out: The folder of the result. By default it is a new one in out/, unless the same call was interrupted.
        vectorised: The function takes arrays, with an item for each of up to `batch` runs, and returns arrays.
        on_error: With "record", an exception in the function fails its runs and the job goes on.
        executor: Makes the function's calls, `parallel` at a time, which by default is one for each core.
        version: Names the function, which then counts as unchanged for as long as this does.
        service: The URL of a service that runs the job. The function still runs here.
        progress: Shows how far the job has come.
        flags: Further flags of the program, such as `["--give-up-after=0"]`.
        fields: Any other fields of the spec. A table may be a data frame or a path, and a job a `Result`.
    """
    if on_error not in ("raise", "record"):
        raise RefusedError('on_error must be "raise" or "record"')
    vectorised = fields.pop("vectorized", vectorised)
    spec = _spec.read(spec) | {name.removesuffix("_"): value for name, value in fields.items() if value is not None}
    given = spec.get("model")
    if model is not None:
        spec |= _spec.of_model(spec.get("kind", ""), model)
    if parameters is not None or "parameters" in spec:
        spec["parameters"] = _spec.list_parameters(spec["parameters"] if parameters is None else parameters)
    if runs is not None:
        spec["budget"] = {**spec.get("budget", {}), "runs": runs}
    spec = _spec.with_sources(spec)

    function = None
    if callable(spec.get("model")):
        function = Function(spec["model"], spec.get("parameters"), vectorised, spec.get("noise"))
        declared = given.get("outputs", []) if isinstance(given, Mapping) and given.get("external") else []
        function.outputs = _spec.list_outputs(declared if outputs is None else outputs)
        spec["model"] = {"external": True, "outputs": function.outputs}
        if executor is None and parallel not in (None, 1):
            raise RefusedError("parallel needs an executor, such as concurrent.futures.ProcessPoolExecutor()")
        at_once = parallel or (os.cpu_count() if executor else None) or 1
        flags = [*flags, f"--parallel={at_once}", f"--batch={batch if vectorised else 0}", f"--packed={vectorised}"]
    elif outputs is not None and spec.get("kind") in ("design", "emulate"):
        spec["outputs"] = outputs
    elif outputs is not None:
        spec["model"] = {**spec.get("model", {}), "outputs": _spec.list_outputs(outputs)}

    with keeping_random_state():
        folder = Folder(None if out is None else Path(out), spec, function, version)
        server = Server(function, executor, on_error == "raise", folder.note_answer) if function else None
        try:
            return _Job(spec, folder, server, service, flags, progress).run()
        except Exception as error:
            users = _users_part(error.__traceback__)
            if users or isinstance(error, GamutError):
                error.__traceback__ = users
            raise


def _users_part(whole: TracebackType | None) -> TracebackType | None:
    """Return a traceback from where it leaves this package."""
    part = whole
    while part and part.tb_frame.f_globals.get("__package__") == __package__:
        part = part.tb_next
    return part


class _Job:
    """One sitting of a job in its folder."""

    def __init__(
        self, spec: Spec, folder: Folder, server: Server | None, url: str | None, flags: Sequence[str], progress: bool
    ) -> None:
        self.spec, self.folder, self.server = spec, folder, server
        self.url, self.flags, self.progress = url, flags, progress
        self.id: str | None = None

    def run(self) -> Result:
        try:
            summary = follow(self._command(), self.server, self.progress)
        except BaseException as error:
            self._give_up(error)
            if isinstance(error, GamutError) and self.server and self.server.first_error:
                raise error from self.server.first_error
            raise
        self.folder.note_function()
        return Result(self.folder.path, summary=summary, job=self.id)

    def _command(self) -> list[str]:
        record = self.folder.record
        flags = [*self.flags, f"--out={self.folder.path}"]
        if self.server:
            function = self.server.function
            function.outputs = record.outputs = function.outputs or record.outputs or self._find_outputs(self.server)
            self.spec["model"] = {"external": True, "outputs": function.outputs}
            flags.append(f"--stdio={record.name}")
        self.folder.save()
        path = str(_spec.write(self.spec, self.folder.inputs, remote=self.url is not None))
        if self.url is None:
            return ["run", path, *flags]
        self.id = call("submit", path, f"--url={self.url}", f"--key={record.name}", "--quiet").decode().strip()
        return ["drive" if self.server else "get", self.id, f"--url={self.url}", *flags]

    def _find_outputs(self, server: Server) -> list[Spec]:
        """Call the function at a point that the program draws, or at further ones if it fails there."""
        function = server.function
        found: list[Spec] = []

        def serve(runs: IO[bytes], answers: IO[bytes]) -> None:
            for run in read_runs(runs):
                try:
                    found.extend(_find_on(server, run))
                except Exception as error:
                    if server.raises or isinstance(error, RefusedError):
                        raise
                    server.first_error = server.first_error or error
                if found:
                    return
                answers.write(json.dumps({"id": run["id"], "error": "no outputs"}).encode() + b"\n")
                answers.flush()

        points = self.spec.get("points")
        trial = {field: self.spec.get(field) for field in ("parameters", "constraints", "seed")} | {
            "kind": "simulate",
            "model": {"external": True, "outputs": [{"name": "trial output"}]},
            "points": {"lhs": _TRIAL_POINTS} if points is None or isinstance(points, Mapping) else points,
        }
        with tempfile.TemporaryDirectory() as scratch:
            args = ["run", str(_spec.write(trial, Path(scratch))), f"--out={scratch}", "--stdio=trial"]
            try:
                follow([*args, f"--batch={_TRIAL_POINTS * function.vectorised}"], serve, progress=False)
            except GamutError as error:
                if isinstance(error, RefusedError):
                    raise
        if not found:
            raise GamutError(f"{function.name} failed at each point tried; if it ought to, name its `outputs`")
        return found

    def _give_up(self, error: BaseException) -> None:
        """Keep what is worth going on from, and leave nothing else behind."""
        has_work = self.folder.record.witness is not None if self.server else isinstance(error, KeyboardInterrupt)
        if has_work or not self.folder.is_new or self.id and not self.server:
            self.folder.note_function()
            if has_work and not isinstance(error, GamutError):
                error.add_note(f"The work so far is kept in {self.folder.path}, and the same call goes on from it.")
                if isinstance(error, Exception):
                    error.add_note('With on_error="record", an exception fails its run and not the job.')
            return
        self.folder.discard()
        if self.id:
            with contextlib.suppress(GamutError):
                call("cancel", self.id, f"--url={self.url}")


def _find_on(server: Server, run: Line) -> list[Spec]:
    if server.executor is None:
        return server.function.find_outputs(run)
    return server.executor.submit(server.function.find_outputs, run).result()
