"""Writes, in the folder that is named, what pip needs to install the oldest libraries allowed.

`bounds.txt` has each lower bound of `pyproject.toml` as a pin, and `pins.txt` CI's other pins.
"""

import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
# Each is released in step with a library that has a bound.
FOLLOWERS = {"distributed", "llvmlite", "polars-runtime-32"}


def name_of(requirement: str) -> str:
    """The package that a requirement names."""
    return re.split(r"[^\w-]", requirement)[0]


settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
project, tests = settings["project"], settings["dependency-groups"]["test"]
extras = [each for extra in project["optional-dependencies"].values() for each in extra]
bounds = [
    each.replace(">=", "==") for each in project["dependencies"] + extras + tests if ">=" in each
]
freed = FOLLOWERS | set(map(name_of, bounds))
pins = (ROOT / ".ci" / "constraints.txt").read_text("utf-8").split()
Path(sys.argv[1], "bounds.txt").write_text("\n".join(bounds))
Path(sys.argv[1], "pins.txt").write_text("\n".join(p for p in pins if name_of(p) not in freed))
