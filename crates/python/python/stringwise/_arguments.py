"""The types of arguments, and their conversion to what the native module takes."""

import operator
import sys
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from typing import Any, Protocol, SupportsIndex, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _native


class Bar(Protocol):
    """What is used of a tqdm bar."""

    total: Any

    def update(self, n: int, /) -> object: ...


String: TypeAlias = str | bytes | Sequence[Hashable] | NDArray[Any]
Strings: TypeAlias = Iterable[String]
Weights: TypeAlias = Iterable[float] | None
Floats: TypeAlias = NDArray[np.float64]
Report: TypeAlias = Callable[[int, int], object]
Progress: TypeAlias = Bar | Report | Callable[[int], object] | None
Control: TypeAlias = tuple[int, Report | None]

S = TypeVar("S", bound=String)

EVERY_CORE: Control = (0, None)


def integer(name: str, value: SupportsIndex) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None


def count(name: str, value: SupportsIndex) -> int:
    """`value` as a machine word. One too large for that is past any limit all the same."""
    if (number := integer(name, value)) < 0:
        raise ValueError(f"{name} must not be negative, but is {number}")
    return min(number, sys.maxsize)


def optional_count(name: str, value: SupportsIndex | None) -> int | None:
    return None if value is None else count(name, value)


def checked_seed(seed: SupportsIndex) -> int:
    if not 0 <= (number := integer("seed", seed)) < 2**64:
        raise ValueError(f"seed must be from 0 to 2**64 - 1, not {number}")
    return number


def weight_list(weights: Weights) -> list[float] | None:
    if weights is None:
        return None
    listed = list(_ordered(weights))
    _native.make_room(8 * len(listed), "the weights")
    return listed


def weight_lists(weights: Iterable[Weights] | None) -> list[list[float] | None] | None:
    return None if weights is None else [weight_list(each) for each in _ordered(weights)]


def _ordered(weights: Any) -> Any:
    if isinstance(weights, str | bytes | Mapping | Set) or not isinstance(weights, Iterable):
        raise TypeError(f"weights must be in the strings' order, not a {type(weights).__name__}")
    return weights


def control(threads: int | None, progress: Progress = None) -> Control:
    if threads is None and progress is None:
        return EVERY_CORE
    number = -1 if threads is None else integer("threads", threads)
    if number < 1 and number != -1:
        raise ValueError(f"threads must be at least 1, or None for every core, not {number}")
    return min(max(number, 0), sys.maxsize), _reporter(progress)


def _reporter(progress: Any) -> Report | None:
    # Both `bar` and `bar.update` stand for the bar, whose total is set too.
    is_update = getattr(progress, "__name__", None) == "update"
    bar = getattr(progress, "__self__", None) if is_update else progress
    if bar is None or not (hasattr(bar, "update") and hasattr(bar, "total")):
        if progress is None or callable(progress):
            return progress  # type: ignore[no-any-return]
        raise TypeError(f"progress must be a tqdm bar or a function, not {type(progress).__name__}")
    before = getattr(bar, "n", 0)
    shown = 0

    def report(done: int, total: int) -> None:
        nonlocal shown
        bar.total = before + total
        bar.update(done - shown)
        shown = done

    return report
