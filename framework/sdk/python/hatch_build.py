"""Builds bt, and puts it among the wheel's scripts, with the licences of all that it links."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

NOTICES = "THIRD-PARTY-NOTICES.txt"

# By GOOS and GOARCH. Linux gets no manylinux tag, since bt is linked to the libraries of the machine that builds it.
PLATFORMS = {
    ("linux", "amd64"): "linux_x86_64",
    ("linux", "arm64"): "linux_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_12_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}


class BuildBt(BuildHookInterface):  # type: ignore[type-arg]
    scratch: "tempfile.TemporaryDirectory[str] | None" = None

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        checkout = Path(self.root, "../../..").resolve()
        if not shutil.which("go") or not (checkout / "cmd/bt").is_dir():
            # Plugins need no bt of their own, and the client also looks on PATH.
            self.app.display_warning("This wheel has no bt, since that needs a whole checkout, and Go on PATH.")
            return
        system, processor = subprocess.check_output(["go", "env", "GOOS", "GOARCH"], cwd=checkout, text=True).split()
        if (system, processor) not in PLATFORMS:
            raise RuntimeError(f"there is no wheel for {system}/{processor}")
        # It must be built elsewhere, since bt embeds all of the framework folder.
        self.scratch = tempfile.TemporaryDirectory()
        program = Path(self.scratch.name, "bt.exe" if system == "windows" else "bt")
        subprocess.run(["go", "build", "-ldflags=-s -w", "-o", program, "./cmd/bt"], cwd=checkout, check=True)
        build_data["shared_scripts"][str(program)] = program.name
        # This program runs here, whichever platform the wheel is for.
        native = {**os.environ, "GOOS": "", "GOARCH": ""}
        subprocess.run(["go", "run", "./cmd/notices", program], cwd=checkout, env=native, check=True)
        build_data["force_include"][str(program.with_name(NOTICES))] = f"candlebench/{NOTICES}"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{PLATFORMS[system, processor]}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self.scratch:
            self.scratch.cleanup()
