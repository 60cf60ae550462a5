"""Finds the gamut program, and runs it."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO

Serve = Callable[[IO[bytes], IO[bytes]], None]
"""Reads runs from one stream, and writes their answers to the other."""

_EXIT_REFUSED = 2
_PROGRESS = re.compile(r" *\d+% ")


class GamutError(Exception):
    """The job or the command failed."""


class RefusedError(GamutError, ValueError):
    """The spec, a table or the folder was refused."""


def locate() -> str:
    """Return the program that GAMUT_PROGRAM names, or the wheel's own, or the one on the PATH."""
    bundled = shutil.which("gamut", path=Path(__file__).with_name("bin"))
    program = os.environ.get("GAMUT_PROGRAM") or bundled or shutil.which("gamut")
    if program is None:
        raise GamutError("the gamut program is missing: install this package from a wheel, or set GAMUT_PROGRAM")
    return program


def call(*args: str, stdin: bytes = b"") -> bytes:
    """Run a short command, and return what it prints."""
    done = subprocess.run([locate(), *args], input=stdin, capture_output=True)
    _check(done.returncode, done.stderr.decode(errors="replace"))
    return done.stdout


def follow(args: Sequence[str], serve: Serve | None, progress: bool) -> str:
    """Run a job to its end, with `serve` answering its runs, and return its summary."""
    live = sys.stderr.isatty() or "ipykernel" in sys.modules
    flags = ["--quiet"] if not progress else ["--progress=250ms"] if live else []
    pipe = subprocess.PIPE
    with subprocess.Popen([locate(), *args, *flags], stdin=pipe, stdout=pipe, stderr=pipe) as process:
        assert process.stdin and process.stdout and process.stderr
        messages = _Messages(process.stderr, live)
        try:
            if serve:
                serve(process.stdout, process.stdin)
                hang_up(process.stdin)
            summary = process.stdout.read()
        except BaseException as error:
            # A program that awaits an answer stops when we hang up. One that is computing needs a signal.
            if not isinstance(error, Exception):
                process.terminate()
            raise
        finally:
            hang_up(process.stdin)
            process.stdout.read()
            messages.join()
    _check(process.returncode, messages.complaint)
    return summary.decode().strip()


def hang_up(answers: IO[bytes]) -> None:
    """Say that no more answers will come. Closing is not enough, as a forked worker holds the pipe open."""
    with contextlib.suppress(OSError, ValueError), answers:
        answers.write(b"\n")


def _check(code: int, complaint: str) -> None:
    complaint = re.sub(r"^\S*spec-\w+\.json has", "the spec has", complaint.strip().removeprefix("gamut: "))
    if code != 0:
        raise (RefusedError if code == _EXIT_REFUSED else GamutError)(complaint or f"gamut ended with code {code}")
    if complaint.startswith("the result is safe"):
        warnings.warn(complaint, stacklevel=2)


class _Messages(threading.Thread):
    """Passes on what the program says, and keeps its complaint. Live progress overwrites one line."""

    def __init__(self, lines: IO[bytes], live: bool) -> None:
        super().__init__(daemon=True)
        self.lines, self.live, self.complaint, self.width = lines, live, "", 0
        self.start()

    def run(self) -> None:
        for raw in self.lines:
            line = raw.decode(errors="replace")
            if self.complaint or line.startswith(("gamut: ", "panic: ", "fatal error: ")):
                self.complaint += line
            elif self.live and _PROGRESS.match(line):
                self.overwrite(line.rstrip())
            elif line.strip():
                self.overwrite("")
                print(line, end="", file=sys.stderr, flush=True)
        self.overwrite("")

    def overwrite(self, text: str) -> None:
        if text or self.width:
            print("\r" + text.ljust(self.width), end="" if text else "\r", file=sys.stderr, flush=True)
        self.width = len(text)
