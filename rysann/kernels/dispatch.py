"""When a kernel is compiled, and where its machine code is kept."""

import logging
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, cached_property, update_wrapper
from typing import Any

import numba
from numba.core.caching import FunctionCache

from rysann.caches import cache_folder, is_writable, spare_folder
from rysann.kernels.interpreter import Interpreted

log = logging.getLogger("rysann")
# numba's stubs lack the options and the setting that are used here.
_njit: Any = numba.njit
_config: Any = numba.config
_compiling = ContextVar("compiling", default=False)


class Kernel:
    """A function for numba. It runs from the cache if it is there, else in Python until that stops paying."""

    def __init__(self, function: Callable[..., Any]):
        update_wrapper(self, function)
        self.interpreted = Interpreted(function)

    def __call__(self, *arguments: Any) -> Any:
        try:
            return self._compiled(*arguments)
        except _NotCached:
            pass
        with suppress(Exception):  # if the fault is the caller's, the compiled code meets it too
            return self.interpreted(*arguments)
        # Only for these types of argument: a small job with others may still run in Python.
        token = _compiling.set(True)
        try:
            return self._compiled(*arguments)
        finally:
            _compiling.reset(token)

    def __reduce__(self) -> str:
        return self.interpreted.function.__qualname__

    @cached_property
    def _compiled(self) -> Any:
        dispatcher = _njit(nogil=True, no_cfunc_wrapper=True)(self.interpreted.function)
        with suppress(RuntimeError, OSError):  # with no folder to write in, each process compiles
            dispatcher._cache = _cache_of(self.interpreted.function)
        return dispatcher

    @cached_property
    def _numba_type_(self) -> Any:
        """What numba sees where another kernel calls this one, whose code then becomes part of that one's."""
        options = {"nogil": True, "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
        self._inner = _njit(**options)(self.interpreted.function)  # the type does not keep it alive
        return numba.typeof(self._inner)


class _NotCached(Exception):
    pass


class _Cache(FunctionCache):
    """numba's cache, which takes a damaged file for a missing one, and gives Python its turn on a miss."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            if (loaded := super().load_overload(*arguments)) is not None:
                return loaded
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
        if not _compiling.get():
            raise _NotCached
        _announce()
        return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


def _cache_of(function: Callable[..., Any]) -> _Cache:
    """Where numba chooses: beside the source, or in the home folder. Else in rysann's own cache."""
    with suppress(RuntimeError):
        return _Cache(function)
    folder, chosen = cache_folder() / "kernels", _config.CACHE_DIR
    _config.CACHE_DIR = str(folder if is_writable(folder) else spare_folder() / "kernels")
    try:
        return _Cache(function)
    finally:
        _config.CACHE_DIR = chosen


@cache
def _announce() -> None:
    log.info("Compiling routines for this machine; each is compiled only once")
