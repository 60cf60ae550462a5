"""Answers the program's lines, as docs/external.md describes them."""

import base64
import contextlib
import json
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from functools import partial
from typing import IO, Any

import numpy as np

from ._function import Function, Line
from ._program import hang_up


def _pack(numbers: "np.ndarray[Any, Any]") -> dict[str, str]:
    return {"float64": base64.b64encode(numbers.astype("<f8").tobytes()).decode()}


def _unpack(value: Any) -> Any:
    return np.frombuffer(base64.b64decode(value["float64"]), "<f8") if isinstance(value, dict) else value


def _decode(line: str) -> Line:
    run: Line = json.loads(line)
    if isinstance(run["id"], list):
        run["parameters"] = {name: _unpack(value) for name, value in run["parameters"].items()}
    return run


_encode = json.JSONEncoder(separators=(",", ":"), default=_pack).encode


def read_runs(lines: IO[bytes]) -> Iterator[Line]:
    """Yield runs up to the blank line that ends them."""
    for line in lines:
        if line == b"\n" or not line.endswith(b"\n"):
            return
        yield _decode(line.decode())


class Server:
    """Answers runs with a function, in this thread or on an executor."""

    def __init__(
        self, function: Function, executor: Executor | None, raises: bool, before_sending: Callable[[Line, Line], None]
    ) -> None:
        self.function, self.executor, self.raises, self.before_sending = function, executor, raises, before_sending
        self.first_error: BaseException | None = None
        self.lock = threading.Lock()

    def __call__(self, runs: IO[bytes], answers: IO[bytes]) -> None:
        if self.executor is None:
            for run in read_runs(runs):
                self._send(answers, run, partial(self.function.answer, run))
        else:
            self._share(self.executor, runs, answers)

    def _share(self, executor: Executor, runs: IO[bytes], answers: IO[bytes]) -> None:
        pending: set[Future[Line]] = set()
        errors: list[BaseException] = []

        def finish(run: Line, future: Future[Line]) -> None:
            with self.lock:
                pending.discard(future)
                try:
                    if not answers.closed and not future.cancelled():
                        self._send(answers, run, future.result)
                except BaseException as error:
                    errors.append(error)
                    hang_up(answers)  # which ends the program, and so the loop below

        try:
            for run in read_runs(runs):
                pending.add(future := executor.submit(self.function.answer, run))
                future.add_done_callback(partial(finish, run))
        finally:
            for future in list(pending):
                future.cancel()
        if errors:
            raise errors[0]

    def _send(self, answers: IO[bytes], run: Line, compute: Callable[[], Line]) -> None:
        try:
            answer = compute()
        except Exception as error:
            if self.raises:
                raise
            self.first_error = self.first_error or error
            answer = {"id": run["id"], "error": traceback.format_exception_only(error)[0].strip()}
        else:
            self.before_sending(run, answer)
        with contextlib.suppress(BrokenPipeError):  # the program says why it has ended
            answers.write(_encode(answer).encode() + b"\n")
            answers.flush()
