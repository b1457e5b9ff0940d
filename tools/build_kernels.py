"""Hatch's build hook: compiles every kernel into one extension, for any processor of this kind.

Without a C compiler the wheel is pure Python, and Numba compiles each kernel at its first use.
"""

import os
import re
import shutil
import sys
import sysconfig
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest import mock

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from setuptools.errors import CCompilerError

SOURCE = Path(__file__).parents[1] / "src"
FILE = f"_kernels{sysconfig.get_config_var('EXT_SUFFIX')}"


class KernelsHook(BuildHookInterface):
    """Puts the extension in the wheel or, for an editable install, beside the source."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Compile, unless an editable install has left an extension with every kernel."""
        for name in [each for each in os.environ if each.startswith(("NUMBA_", "GAINTREE_"))]:
            del os.environ[name]
        os.environ["NUMBA_CPU_NAME"] = "generic"
        self._folder = tempfile.TemporaryDirectory()
        kernels, extension = find_kernels(), SOURCE / "gaintree" / FILE
        if not all(kernel.built for kernel in kernels):
            try:
                made = compile_kernels(kernels, self._folder.name)
            except (CCompilerError, NoCompilerError) as error:
                self.app.display_warning(f"Kernels will be compiled at their first use: {error}")
                return
            if version == "editable":
                extension.unlink(missing_ok=True)  # a running program may have it mapped
                made = shutil.copy(made, extension)
            extension = made
        if version != "editable":
            build_data.update(pure_python=False, infer_tag=True)
            build_data["force_include"][str(extension)] = f"gaintree/{FILE}"


class NoCompilerError(Exception):
    """This machine cannot build an extension."""


def find_kernels() -> list[Any]:
    """Every kernel. A build has only NumPy and Numba, so their modules may import no more."""
    sys.path.insert(0, str(SOURCE))
    from gaintree.compiler import Kernel

    kernels = {}
    for path in sorted(SOURCE.rglob("*.py")):
        if re.search(r"@Kernel\b|= Kernel\(", path.read_text("utf-8")):
            name = ".".join(path.relative_to(SOURCE).with_suffix("").parts)
            values = vars(import_module(name.removesuffix(".__init__"))).values()
            kernels |= {each.symbol: each for each in values if isinstance(each, Kernel)}
    return list(kernels.values())


def compile_kernels(kernels: list[Any], folder: str) -> Path:
    """Write the extension in a folder."""
    try:
        from numba import pycc

        module = pycc.CC("_kernels")
    except (ImportError, RuntimeError) as error:
        raise NoCompilerError(error) from error
    from gaintree.compiler import jit

    module.output_dir, module.output_file, module.use_nrt = folder, FILE, False
    for kernel in kernels:
        export = module.export(kernel.symbol, jit.argument_types(kernel.function))
        export(jit.linked(kernel.function))
    # pycc takes no options for the functions that it exports.
    flags = pycc.compiler.Flags()
    flags.release_gil, flags.error_model = True, "numpy"
    with mock.patch.object(pycc.compiler, "Flags", return_value=flags):
        module.compile()
    return Path(folder, FILE)
