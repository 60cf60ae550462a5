"""A finished job."""

import html
import io
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import pandas as pd

from ._program import GamutError, call

Points = pd.DataFrame | dict[str, Any] | list[dict[str, Any]]
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    lower: float
    upper: float

    def __float__(self) -> float:
        return float(self.value)


class Result:
    """The result in a folder, whether Python or the command line made it. A notebook shows its report.

    `result["name"]` is a field of result.json.
    """

    def __init__(self, folder: str | os.PathLike[str], *, summary: str = "", job: str | None = None) -> None:
        self.folder = Path(folder).absolute()
        self.summary = summary
        """What the job found, in words, if it ran in this process."""
        self.job = job
        """The job's id, if a service ran it."""
        self.fields: dict[str, Any] = json.loads((self.folder / "result.json").read_bytes())

    def __getitem__(self, name: str) -> Any:
        return self.fields[name]

    def __repr__(self) -> str:
        return self.summary or f"Result({str(self.folder)!r})"

    def _repr_html_(self) -> str | None:
        if not self.report.exists():
            return None
        # A frame keeps the report's styles and the notebook's apart.
        page = html.escape(self.report.read_text(encoding="utf-8"))
        style = "width: 100%; height: 46rem; border: 0"
        return f'<iframe title="Report" sandbox style="{style}" srcdoc="{page}"></iframe>'

    @property
    def report(self) -> Path:
        """The path of report.html."""
        return self.folder / "report.html"

    def table(self, name: str) -> pd.DataFrame:
        """Return one of the job's CSV files, such as "effects", or a list in result.json, such as "stages"."""
        if (path := self.folder / f"{name}.csv").exists():
            return _read(path)
        if isinstance(rows := self.fields.get(name), list) and all(isinstance(row, dict) for row in rows):
            return pd.json_normalize(rows)
        files = ", ".join(sorted(path.stem for path in self.folder.glob("*.csv")))
        raise GamutError(f"this {self['kind']} job has no table {name!r}; its files are {files}")

    @property
    def runs(self) -> pd.DataFrame:
        """The runs: their parameters, outputs and seeds."""
        return self.table("runs")

    @property
    def samples(self) -> pd.DataFrame:
        """An exploration's fresh runs from what it learned."""
        return self.table("samples")

    @property
    def behaviours(self) -> pd.DataFrame:
        """An exploration's catalogue."""
        return self.table("behaviours")

    @property
    def points(self) -> pd.DataFrame:
        """The points that a design chose."""
        return self.table("design")

    @property
    def posterior(self) -> pd.DataFrame:
        """A calibration's draws, of equal weight."""
        return self.table("posterior")

    @property
    def indices(self) -> pd.DataFrame:
        """A row for each output and input of a sensitivity analysis or an emulator."""
        outputs = self.fields.get("outputs", [])
        rows = [{"output": o["name"], **row} for o in outputs if isinstance(o, dict) for row in o.get("inputs", [])]
        if not rows:
            raise GamutError(f"this {self['kind']} job has no sensitivity indices")
        return pd.json_normalize(rows).rename(columns={"name": "input"})

    def sample(self, n: int = 100, *, where: str = "", seed: int = 0) -> pd.DataFrame:
        """Draw parameters from what the job learned, without running the model.

        With `where` they are likely to meet that condition, and `attrs["hit_rate"]` says how likely.
        """
        drawn = json.loads(self._call("sample", f"--number={n}", f"--where={where}", f"--seed={seed}", "--json"))
        points = pd.DataFrame(drawn["points"]).apply(_booleans)
        points.attrs["hit_rate"] = drawn.get("hit_rate")
        return points

    def probability(self, where: str | None = None) -> Estimate:
        """Return the chance of a condition under the prior, or with none that which a probability job found."""
        if where is not None:
            found = json.loads(self._call("probability", f"--where={where}", "--json"))
        elif (found := self.fields.get("probability")) is None:
            raise GamutError('give a condition, such as "y > 3"')
        return Estimate(found["value"], found["lower"], found["upper"])

    def predict(self, points: Points, *, gradient: bool = False) -> pd.DataFrame:
        """Return the points with the emulator's y, y_sd, y_lower and y_upper for each output y."""
        return self._at(points, "predict", f"--gradient={gradient}")

    def density(self, points: Points) -> pd.DataFrame:
        """Return the points with the log_density of an exploration's proposal."""
        return self._at(points, "density")

    def _at(self, points: Points, command: str, *flags: str) -> pd.DataFrame:
        single = isinstance(points, dict) and all(map(pd.api.types.is_scalar, points.values()))
        frame = pd.DataFrame([points] if single else points)
        printed = self._call(command, "-", *flags, stdin=to_csv(frame))
        return _read(io.BytesIO(printed)).set_index(frame.index)

    def _call(self, command: str, *args: str, stdin: bytes = b"") -> bytes:
        return call(command, str(self.folder), *args, stdin=stdin)


def to_csv(frame: pd.DataFrame) -> bytes:
    """Write a table for the program. An index is data only if it has a name."""
    index = any(name is not None for name in frame.index.names)
    numbers = {str(dtype) for dtype in set(frame.dtypes)} <= {"float64", "int64"}
    if index or frame.empty or not numbers or frame.isna().any(axis=None):
        return frame.to_csv(index=index, lineterminator="\n").encode()
    # The same text in a third of the time.
    header, row = frame.head(0).to_csv(index=False, lineterminator="\n"), ",".join(["%r"] * frame.shape[1]) + "\n"
    parts = (frame.iloc[i : i + _ROWS_AT_ONCE].to_numpy(object) for i in range(0, len(frame), _ROWS_AT_ONCE))
    return b"".join([header.encode(), *((row * len(part) % tuple(part.flat)).encode() for part in parts)])


def _read(source: Path | IO[bytes]) -> pd.DataFrame:
    frame = pd.read_csv(source, float_precision="round_trip", keep_default_na=False, na_values=[""], low_memory=False)
    # The program puts an apostrophe before text that a spreadsheet would run.
    return frame.replace(r"^'([=+\-@])", r"\1", regex=True)


def _booleans(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Read the labels true and false as pandas does in a CSV file."""
    return column == "true" if column.isin(["true", "false"]).all() else column
