"""A kernel run by Python, with numba's arithmetic, so that the result is the same to the last bit.

numpy's own scalars would overflow and round where numba widens, so arrays give Python's numbers instead.
Only what is known to agree is offered. Anything else raises an error, and the kernel is then compiled.
"""

import dis
import math
import operator
import threading
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np

# A step reads or writes an array. A kernel may take this many in all: about a third of compiling it.
STEPS = 400_000
_STEPS_A_CALL = 4000
# If no array is shorter than this, the job is plainly large.
_LONG = 2000

_running = threading.RLock()
_left = 0


class Interpreted:
    def __init__(self, function: Callable[..., Any]):
        self.function, self._steps = function, 0

    def __call__(self, *arguments: Any) -> Any:
        """The arguments are read-only, so that a run can be given up at any point."""
        global _left
        if min((len(each) for each in arguments if isinstance(each, np.ndarray)), default=_LONG) >= _LONG:
            raise NotImplementedError("too large")
        if self._steps + _STEPS_A_CALL > STEPS:
            raise TimeoutError
        with _running, np.errstate(over="ignore"):
            _left = STEPS - self._steps - _STEPS_A_CALL
            result = self._rebound(*_entering(arguments))
            self._steps = STEPS - _left
        return _leaving(result)

    def _within(self, *arguments: Any) -> Any:
        return self._rebound(*arguments)

    @cached_property
    def _rebound(self) -> Callable[..., Any]:
        code = self.function.__code__
        for before, step in pairwise(dis.get_instructions(code)):
            # The two agree on the ~ of a named number, but not on that of a truth value.
            unlike = step.opname == "UNARY_INVERT" and not before.argrepr.isupper()
            if unlike or step.argrepr in ("**", "**="):
                raise NotImplementedError("numba has its own ~ and **")
        scope = self.function.__globals__
        names = {name: _global(scope[name]) for name in code.co_names if name in scope}
        return FunctionType(code, names | _OFFERED, None, self.function.__defaults__)


class _Single(float):
    """A float32. Two of them give another, and with a float64 they give that."""

    __slots__ = ()

    def __neg__(self) -> float:
        return _Single(-float(self))

    def __abs__(self) -> float:
        return _Single(abs(float(self)))


def _single(value: float) -> _Single:
    return _Single(np.float32(value))


def _in_single(operation: Callable[[float, float], float]) -> Callable[[float, Any], float]:
    def operate(one: float, other: Any) -> float:
        if not isinstance(other, float):
            raise NotImplementedError("the result's width depends on the integer's")
        result = operation(float(one), float(other))
        return _single(result) if type(other) is _Single else result

    return operate


for _name in ("add", "sub", "mul", "truediv"):
    _operation = getattr(operator, _name)
    setattr(_Single, f"__{_name}__", _in_single(_operation))
    setattr(_Single, f"__r{_name}__", _in_single(lambda one, other, how=_operation: how(other, one)))  # type: ignore[misc]


class _Array:
    __slots__ = ("_number", "dtype", "shape", "values")

    def __init__(self, values: np.ndarray):
        self.values, self.shape, self.dtype = values, values.shape, values.dtype
        self._number = _NUMBERS[values.dtype.name]

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, at: Any) -> Any:
        global _left
        _left -= 1
        if _left < 0:
            raise TimeoutError
        value = self.values[at]
        return _Array(value) if type(value) is np.ndarray else self._number(value)

    def __setitem__(self, at: Any, value: Any) -> None:
        global _left
        _left -= 1
        if _left < 0:
            raise TimeoutError
        self.values[at] = value.values if type(value) is _Array else value

    def __eq__(self, other: object) -> Any:
        return _Array(self.values == _leaving(other))

    def __ne__(self, other: object) -> Any:
        return _Array(self.values != _leaving(other))

    def copy(self) -> "_Array":
        return _Array(self.values.copy())

    def any(self) -> bool:
        return bool(self.values.any())


def _entering(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_entering, value))
    if isinstance(value, np.ndarray):
        view = value.view(np.ndarray)
        view.flags.writeable = False
        return _Array(view)
    return _NUMBERS[value.dtype.name](value) if isinstance(value, np.generic) else value


def _leaving(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_leaving, value))
    return value.values if type(value) is _Array else float(value) if type(value) is _Single else value


def _global(value: Any) -> Any:
    if hasattr(value, "in_python"):  # code in LLVM brings its equal in numpy
        return lambda *given: value.in_python(*map(_leaving, given))
    inner = getattr(value, "interpreted", None)
    if not isinstance(inner, Interpreted):
        return _entering(value)
    # A formula is quick to compile, and may need a function that Python computes differently.
    return lambda *given: (value if {*map(type, given)} == {float} else inner._within)(*given)


class _Type:
    """Casts as numpy's type does. numpy takes it as a dtype too."""

    def __init__(self, name: str):
        self.dtype, self._number = np.dtype(name), _NUMBERS[name]

    def __call__(self, value: Any) -> Any:
        return self._number(np.array(value).astype(self.dtype)[()])


def _maker(make: Callable[..., np.ndarray]) -> Callable[..., _Array]:
    return lambda *given: _Array(make(*map(_leaving, given)))


def _of_double(function: Callable[[float], float]) -> Callable[[float], float]:
    def apply(value: float) -> float:
        if type(value) is not float:
            raise NotImplementedError("numba has another function for each width")
        return function(value)

    return apply


def _unifying(choose: Callable[..., Any]) -> Callable[..., Any]:
    def unified(*values: Any) -> Any:
        kinds = {*map(type, values)}
        return float(choose(*values)) if len(kinds) > 1 and kinds & {float, _Single} else choose(*values)

    return unified


def _root(value: float) -> float:
    return _single(math.sqrt(value)) if type(value) is _Single else _of_double(math.sqrt)(value)


_NUMBERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32"), int),
    "bool": bool,
    "uint64": np.uint64,
    "float32": _Single,
    "float64": float,
}
_FUNCTIONS = {"sqrt": _root} | {name: _of_double(getattr(math, name)) for name in ("exp", "log", "log2")}
_OFFERED = {
    "min": _unifying(min),
    "max": _unifying(max),
    "math": SimpleNamespace(**_FUNCTIONS),
    "np": SimpleNamespace(
        **_FUNCTIONS,
        **{name.replace("bool", "bool_"): _Type(name) for name in _NUMBERS},
        **{name: _maker(getattr(np, name)) for name in ("empty", "empty_like", "zeros", "ones", "full")},
        rint=_of_double(lambda value: float(np.rint(value))),
        inf=math.inf,
    ),
}
