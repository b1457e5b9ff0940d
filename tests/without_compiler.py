"""Installing with no C compiler. It needs the network and a minute, so `make oldest` runs it."""

import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution

from tests.support import ROOT


def test_the_installed_wheel_is_for_this_platform():
    platform = sysconfig.get_platform().replace("-", "_")
    python = "cp{}{}".format(*sys.version_info)
    assert f"Tag: {python}-{python}-{platform}" in distribution("gaintree").read_text("WHEEL")


def test_an_install_without_a_compiler_gives_the_same_trees(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "_kernels.*"))
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", installed, source]
    subprocess.run(install, env=os.environ | {"CC": "absent", "CXX": "absent"}, check=True)
    assert "Tag: py3-none-any" in next(installed.glob("*.dist-info/WHEEL")).read_text()

    built, plain = (
        subprocess.run(
            [sys.executable, ROOT / "tests" / "every_kernel.py"],
            env=os.environ | {"PYTHONPATH": path},
            capture_output=True,
            text=True,
            check=True,
        )
        for path in ("", str(installed))
    )
    assert plain.stdout == built.stdout
    assert (built.stderr.count("Compiling"), plain.stderr.count("Compiling")) == (0, 1)
