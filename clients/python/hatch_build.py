"""Compiles the program into the wheel, for the system that GOOS and GOARCH name, or else this one."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The program is static, so one Linux wheel serves glibc and musl.
PLATFORMS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


def version() -> str:
    """Return the release's version, which GoReleaser gives, or else a development one."""
    return os.environ.get("GAMUT_VERSION", "0.dev0").replace("-SNAPSHOT-", ".dev0+")


class ProgramHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, _target_version: str, build_data: dict[str, Any]) -> None:
        repository = Path(self.root).parents[1]
        system, processor = subprocess.check_output(["go", "env", "GOOS", "GOARCH"], text=True).split()
        self.scratch = tempfile.TemporaryDirectory()
        program = Path(self.scratch.name, "gamut.exe" if system == "windows" else "gamut")
        flags = "-s -w" + (f" -X main.version=v{version()}" if "GAMUT_VERSION" in os.environ else "")
        subprocess.run(
            ["go", "build", "-trimpath", "-ldflags", flags, "-o", str(program), "./cmd/gamut"],
            cwd=repository,
            env={**os.environ, "CGO_ENABLED": "0"},
            check=True,
        )
        build_data["force_include"] |= {
            str(program): f"gamut/bin/{program.name}",
            str(repository / "LICENSE"): "gamut/LICENSE",
        }
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + PLATFORMS[f"{system}/{processor}"]

    def finalize(self, _target_version: str, _build_data: dict[str, Any], _artifact_path: str) -> None:
        self.scratch.cleanup()
