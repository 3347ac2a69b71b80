"""`clinit which`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from clinit._command import Levels, Path, Paths, api_option, class_path_option, each, option, run_for_json


@dataclass(frozen=True)
class Copy:
    loader: str
    location: str
    outcome: Literal["wins", "hidden", "fails", "unseen"]


@dataclass(frozen=True)
class Resolution:
    """Which copy of a class wins."""

    loader: str | None
    """None if no copy loads."""
    location: str | None
    reason: str
    """Why the winner won, or why there is none."""
    throws: str | None
    """The exception, if the class fails to load or to link."""
    copies: list[Copy]


def which(
    name: str,
    class_path: Paths,
    *,
    patch: Paths = (),
    api: Levels | None = None,
    jdk: Path | None = None,
    mapping: Path | None = None,
    options: Iterable[str] = (),
) -> Resolution:
    """Says which copy of a class wins, and why. The keywords are as for `check`."""
    named = [
        *class_path_option(class_path),
        *option("--patch", patch),
        *api_option(api),
        *option("--jdk", jdk),
        *option("--mapping", mapping),
    ]
    answer = run_for_json("which", named + each(options), [name])
    copies = [Copy(copy["loader"], copy["location"], copy["outcome"]) for copy in answer["copies"]]
    return Resolution(answer["loader"], answer.get("location"), answer["reason"], answer.get("throws"), copies)
