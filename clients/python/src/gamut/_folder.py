"""Chooses a job's folder, and remembers which function made the runs in it."""

import dataclasses
import hashlib
import itertools
import json
import re
import secrets
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from ._fingerprint import Fingerprint, fingerprint
from ._function import Function, Line
from ._program import RefusedError
from ._spec import Spec, label

VERSION = 1
"""The format of function.json."""
_DEFAULT_PARENT = Path("out")
_WRITTEN = "written"


@dataclasses.dataclass
class Record:
    """The content of function.json."""

    request: list[Any]
    """The fingerprint of the spec as it was given."""
    name: str = dataclasses.field(default_factory=lambda: secrets.token_hex(8))
    """What the program knows the function by, and a service the job."""
    fingerprints: list[str] = dataclasses.field(default_factory=list)
    """The function's objects before and after each sitting. It may change its own counters and caches."""
    files: dict[str, str] = dataclasses.field(default_factory=dict)
    """The files that it names, each with its state or, if the function writes it, "written"."""
    outputs: list[Spec] = dataclasses.field(default_factory=list)
    witness: tuple[Line, str] | None = None
    """The first run that succeeded, and the digest of its answer."""
    version: int = VERSION


class Folder:
    """The folder of a job: `out`, or one that holds the same job unfinished, or a new one."""

    def __init__(self, out: Path | None, spec: Spec, function: Function | None, version: str | None) -> None:
        self.function, self.version = function, version
        self.state = self._fingerprint()
        request = list(fingerprint({k: v for k, v in spec.items() if k != "model" or function is None}))
        stem = re.sub(r"\W", "", function.name) if function else spec["kind"]
        if out is None:
            for path in sorted(_DEFAULT_PARENT.glob(f"{stem}-*")):
                record = None if (path / "result.json").exists() else _load(path)
                if record and record.request == request and self._made(record):
                    self.path, self.record, self.is_new = path.absolute(), record, False
                    return
            out = next(path for n in itertools.count(1) if _claim(path := _DEFAULT_PARENT / f"{stem}-{n}"))
            self.is_new = True
        else:
            self.is_new = _claim(out)
        self.path, record = out.absolute(), _load(out)
        if record and (record.witness or not function) and self._made(record):
            self.record = record
        elif record and record.witness:
            raise RefusedError(
                f"{out} holds runs of another function, or of this one before it or its data changed. "
                "Choose another `out`, or delete that folder to start afresh."
            )
        else:
            self.record = Record(request, fingerprints=[self.state.objects], files=dict(self.state.files))

    @property
    def inputs(self) -> Path:
        return _inputs(self.path)

    def _fingerprint(self) -> Fingerprint:
        if self.function is None or self.version is not None:
            return Fingerprint(f"version {self.version}", {})
        return fingerprint((self.function.f, self.function.choices))

    def _made(self, record: Record) -> bool:
        """Report whether the function is the one in the record."""
        if self.state.objects not in record.fingerprints or _changed(record.files, self.state.files):
            return False
        if self.function is None or record.witness is None or self.version is not None:
            return True
        # A fingerprint misses what is outside Python. A function that gives other numbers every time shows nothing.
        run, earlier = record.witness
        declared, self.function.outputs = self.function.outputs, record.outputs
        try:
            now = _digest(self.function.answer(run))
            return now == earlier or now != _digest(self.function.answer(run))
        finally:
            self.function.outputs = declared

    def note_answer(self, run: Line, answer: Line) -> None:
        if self.record.witness is None and any(value is not None for value in answer["outputs"].values()):
            self.record.witness = run, _digest(answer)
            self.note_function(first_call=True)

    def note_function(self, first_call: bool = False) -> None:
        """Save the function as its runs have left it. It wrote the files that are new, or changed in its first call."""
        record, now = self.record, self._fingerprint()
        if now.objects not in record.fingerprints:
            record.fingerprints.append(now.objects)
        for path in _changed(record.files, now.files):
            if first_call or path not in record.files:
                record.files[path] = _WRITTEN
        self.save()

    def save(self) -> None:
        self.inputs.mkdir(parents=True, exist_ok=True)
        draft = self.inputs / "function.json.tmp"
        draft.write_text(json.dumps(vars(self.record), default=_plain), encoding="utf-8")
        draft.replace(self.inputs / "function.json")

    def discard(self) -> None:
        shutil.rmtree(self.path)


def _changed(before: dict[str, str], now: dict[str, str]) -> list[str]:
    return [path for path in before.keys() | now.keys() if before.get(path) not in (_WRITTEN, now.get(path))]


def _inputs(folder: Path) -> Path:
    return folder / "inputs"


def _claim(path: Path) -> bool:
    try:
        path.mkdir(parents=True)
    except FileExistsError:
        return False
    return True


def _load(folder: Path) -> Record | None:
    path = _inputs(folder) / "function.json"
    if not path.exists():
        return None
    fields = json.loads(path.read_bytes())
    if fields["version"] != VERSION:
        raise RefusedError(f"{path} has format {fields['version']}, and this release reads format {VERSION}")
    return Record(**fields)


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else label(value)


def _digest(answer: Line) -> str:
    return hashlib.sha256(json.dumps(answer, default=_plain).encode()).hexdigest()
