"""The only place that sets numba's options.

Kernels are serial, release the GIL and do not allocate: callers pass every buffer. That lets numba
drop its reference counting, which otherwise costs two atomic operations per array per call.
"""

import contextlib
import functools
import re
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.codegen import get_host_cpu_features
from numba.core.runtime import rtsys
from numba.core.types.misc import unliteral

Function = TypeVar("Function", bound=Callable[..., Any])

_IMPORT = re.compile(r"^from (fastseg[\w.]*) import", re.MULTILINE)
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile `function` on its first call from Python, and cache it where a folder is writable."""
    return _cached(numba.njit(**_OPTIONS)(function))


def allocating_kernel(function: Function) -> Function:
    """A kernel for work so short that making its buffers in Python would double its time."""
    return _cached(numba.njit(**_OPTIONS | {"_nrt": True})(function))


def _cached(compiled: Any) -> Any:
    with contextlib.suppress(RuntimeError):  # numba found no folder to write to
        compiled._cache = _KernelCache(compiled.py_func)
    return _for_any_constant(compiled)


def subkernel(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return _callee(function, forceinline=False)


def inline(function: Function) -> Function:
    """Compile a small function into each kernel that calls it."""
    return _callee(function, forceinline=True)


def _callee(function: Function, *, forceinline: bool) -> Function:
    compiled = numba.njit(**_OPTIONS, no_cpython_wrapper=True, forceinline=forceinline)(function)
    return _for_any_constant(compiled)


def _for_any_constant(compiled: Any) -> Any:
    """Left alone, numba compiles a callee again for each constant that it is called with."""
    template = compiled.get_call_template
    compiled.get_call_template = lambda types, named: template(tuple(map(unliteral, types)), named)
    return compiled


def has_avx512() -> bool:
    """Whether the CPU that numba compiles for has 32 registers of 64 bytes."""
    features = numba.config.CPU_FEATURES
    return "+avx512f" in (get_host_cpu_features() if features is None else features)


class _KernelCache(FunctionCache):
    """numba's cache, made to notice a change in a callee that stands in another file."""

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        stamp = _source_stamp(self._py_func.__module__)
        return (*super()._index_key(signature, codegen), stamp, bool(numba.config.BOUNDSCHECK))

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own first loads all that it needs to compile, which is a third of a cold start.
        rtsys.initialize(context)
        with contextlib.suppress(OSError):
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk must not fail the call that compiled
            super().save_overload(signature, compiled)


@functools.cache
def _source_stamp(module_name: str) -> int:
    """Checksum of a module and of each module of this package that it draws on."""
    sources: dict[str, bytes] = {}
    waiting = {module_name}
    while waiting:
        module = sys.modules[waiting.pop()]
        source = sources[module.__name__] = Path(str(module.__file__)).read_bytes()
        named = (sys.modules[name] for name in _IMPORT.findall(source.decode()))
        drawn_on = [other for other in named if not hasattr(other, "__path__")]
        drawn_on += [value for value in vars(module).values() if isinstance(value, ModuleType)]
        names = {other.__name__ for other in drawn_on if other.__name__.startswith("fastseg.")}
        waiting |= names - sources.keys()
    return zlib.crc32(b"".join(sources[name] for name in sorted(sources)))


def on_first_compile(callback: Callable[[], None]) -> None:
    """Call back once, when a kernel is not in the cache. It lasts as long as the process."""

    class Listener(event.Listener):
        pending = True

        def on_start(self, _: Any) -> None:
            if self.pending:
                self.pending = False
                callback()

        def on_end(self, _: Any) -> None:
            pass

    event.register("numba:compile", Listener())
