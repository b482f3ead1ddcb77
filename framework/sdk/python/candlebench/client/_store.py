"""Keeps the files that DataFrames were written to, for as long as a run's config.yaml names them."""

import hashlib
import os
import re
import shutil
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

_FOLDER = ".frames"
_HASH = re.compile(r"\b[0-9a-f]{32}\b")
_CLAIMS = "in-use-"
# Claims this old were left by a process that was killed.
_ABANDONED_SECONDS = 7 * 24 * 3600


class Store:
    """One call's use of the frames beside some run folders. Each is named by its hash, so that runs share it."""

    def __init__(self, runs: Path) -> None:
        self._runs = runs.resolve()
        self._folder = self._runs / _FOLDER
        self._claims: Path | None = None

    def put(self, name: str, files: Sequence[memoryview]) -> Path:
        """Return the path of the one file, or else of their folder."""
        digest = hashlib.sha256(name.encode())
        for file in files:
            digest.update(file)
        entry = self._folder / digest.hexdigest()[:32]
        draft = self._claim(entry.name)
        path = Path(f"{name}.parquet" if len(files) == 1 else name)
        if not (entry / path).exists():
            places = [path] if len(files) == 1 else [path / f"part-{i}.parquet" for i in range(len(files))]
            for place, file in zip(places, files, strict=True):
                (draft / place).parent.mkdir(parents=True, exist_ok=True)
                (draft / place).write_bytes(file)
            entry.mkdir(exist_ok=True)
            try:
                os.replace(draft / path, entry / path)
            except OSError:
                if not (entry / path).exists():  # Otherwise another process has just written the same.
                    raise
        return entry / path

    def _claim(self, name: str) -> Path:
        """Keep others from removing an entry before this call's run folder is there to name it."""
        if self._claims is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._claims = Path(tempfile.mkdtemp(prefix=_CLAIMS, dir=self._folder))
        (self._claims / name).mkdir(exist_ok=True)
        return self._claims / name

    def close(self) -> None:
        """Remove the frames that no run needs."""
        if self._claims:
            shutil.rmtree(self._claims, ignore_errors=True)
        with suppress(OSError):  # If in doubt, nothing is removed.
            entries = [entry for entry in self._folder.iterdir() if _HASH.fullmatch(entry.name)]
            # In this order, a run that ends meanwhile is seen in one or the other.
            needed = self._claimed() | self._named_by_runs()
            for entry in entries:
                if entry.name not in needed:
                    shutil.rmtree(entry)

    def _claimed(self) -> set[str]:
        names: set[str] = set()
        for claims in self._folder.glob(_CLAIMS + "*"):
            if time.time() - claims.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(claims)
            else:
                names.update(os.listdir(claims))
        return names

    def _named_by_runs(self) -> set[str]:
        """Look one level further down too, for a comparison's markets and for runs that were sorted into folders."""
        configs = [*self._runs.glob("*/config.yaml"), *self._runs.glob("*/*/config.yaml")]
        return {name for config in configs for name in _HASH.findall(config.read_text("utf-8", "replace"))}
