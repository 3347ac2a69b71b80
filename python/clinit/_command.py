"""Finding and running the clinit executable."""

import functools
import importlib.metadata
import json
import os
import subprocess
from collections.abc import Iterable
from typing import Any

Path = str | os.PathLike[str]
Paths = Path | Iterable[Path]
Levels = int | tuple[int, int]


class Error(Exception):
    """clinit could not do what was asked. The message names the input and the cause."""


def executable() -> str:
    """The one that the variable CLINIT names, else the one that was installed with this package."""
    return os.environ.get("CLINIT") or _installed_executable()


@functools.cache
def _installed_executable() -> str:
    for distribution in importlib.metadata.distributions(name="clinit"):
        for file in distribution.files or []:
            if file.name in ("clinit", "clinit.exe"):
                return str(file.locate())
    raise Error("this package was not installed from its wheel; set CLINIT to the executable's path")


def each(values: Paths | None) -> list[str]:
    """One path or name stands for a list of it alone."""
    if values is None:
        return []
    if isinstance(values, str | os.PathLike):
        return [os.fspath(values)]
    return [os.fspath(value) for value in values]


def option(name: str, values: Paths | None) -> list[str]:
    return [f"{name}={value}" for value in each(values)]


def class_path_option(entries: Paths) -> list[str]:
    return option("--class-path", os.pathsep.join(each(entries)) or None)


def api_option(levels: Levels | None) -> list[str]:
    if levels is None:
        return []
    return option("--api", str(levels) if isinstance(levels, int) else f"{levels[0]}..{levels[1]}")


def run_for_json(command: str, options: list[str], operands: list[str]) -> Any:
    words = [executable(), command, "--format=json", *options, "--", *operands]
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", check=False)
    # Status 1 comes with an answer: an error was found, or no copy loads.
    if done.returncode not in (0, 1):
        raise failure(done.stderr, done.returncode)
    return json.loads(done.stdout)


def failure(stderr: str, status: int) -> Error:
    return Error(stderr.strip().removeprefix("error: ") or f"clinit exited with status {status}")
