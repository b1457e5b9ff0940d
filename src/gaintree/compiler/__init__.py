"""Kernels: Python functions that Numba compiles into one extension when the package is built.

A kernel allocates nothing, so its caller hands it every array. It releases the GIL, and threads
come from `gaintree.threads`.
"""

from gaintree.compiler.helpers import compiled_as, inlined, jitable, switch
from gaintree.compiler.kernel import Kernel

__all__ = ["Kernel", "compiled_as", "inlined", "jitable", "switch"]
