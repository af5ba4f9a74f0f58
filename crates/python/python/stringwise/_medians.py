"""Median strings and k-medians."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import (
    EVERY_CORE,
    Floats,
    Progress,
    S,
    String,
    Strings,
    Weights,
    checked_seed,
    control,
    count,
    optional_count,
    weight_list,
    weight_lists,
)
from ._costs import Costs


@dataclass(frozen=True, slots=True)
class Median(Generic[S]):
    """A median and its quality."""

    value: S
    sod: float
    """The weighted sum of the distances from it to each string. Always exact."""
    lower_bound: float | None
    """A value that no string's SOD is below, if `certify` asked for one."""
    optimal: bool
    """Whether it is proved to have the least SOD. False means not known."""


class _Draft(Generic[S]):
    """Becomes a `Median`, whose frozen fields take as long to set as a few words take to solve."""

    __slots__ = Median.__slots__

    def __init__(self, found: tuple[S, float, float | None, bool]) -> None:
        self.value, self.sod, self.lower_bound, self.optimal = found
        self.__class__ = Median  # type: ignore[assignment]


_median: Callable[[Any], Median[Any]] = _Draft  # type: ignore[assignment]

_PLAIN = {method: _native.Medians(None, EVERY_CORE, method) for method in _native.METHODS}


def median(
    strings: Iterable[S],
    *,
    weights: Weights = None,
    costs: Costs | None = None,
    method: str = "search",
    length: int | None = None,
    certify: bool = False,
    seed: int = 0,
    threads: int | None = None,
) -> Median[S]:
    """A string with a low weighted sum of distances (SOD) to `strings`.

    `method` is one of `METHODS`; only "exact" always finds the least SOD. `length` fixes the
    result's length. `certify` adds a lower bound, which may prove the result optimal.

    >>> sw.median(["stringwse", "stingwise", "strinqwise"], certify=True)
    Median(value='stringwise', sod=3.0, lower_bound=3.0, optimal=True)
    """
    # Checking the defaults would be much of the time for a few words.
    is_plain = costs is None and length is None and threads is None and certify is False
    is_plain = is_plain and type(seed) is int and seed == 0 and type(method) is str
    options = _PLAIN.get(method) if is_plain else None
    if options is None:
        length, seed = optional_count("length", length), checked_seed(seed)
        options = _native.Medians(costs, control(threads), method, length, certify, seed)
    return _median(options.median(strings, None if weights is None else weight_list(weights)))


def medians(
    groups: Iterable[Iterable[S]],
    *,
    weights: Iterable[Weights] | None = None,
    costs: Costs | None = None,
    method: str = "search",
    length: int | None = None,
    certify: bool = False,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = None,
) -> list[Median[S]]:
    """The `median` of each group, across threads. `weights` has a list or None for each group.

    >>> [found.value for found in sw.medians([["cat", "cut", "bat"], ["dog"]])]
    ['cat', 'dog']
    """
    length, seed = optional_count("length", length), checked_seed(seed)
    options = _native.Medians(costs, control(threads, progress), method, length, certify, seed)
    return list(map(_median, options.medians(groups, weight_lists(weights))))


def sod(
    candidate: String, strings: Strings, *, weights: Weights = None, costs: Costs | None = None
) -> float:
    """The weighted sum of the distances from `candidate` to each of `strings`.

    >>> sw.sod("cat", ["cut", "cart"], weights=[2, 0.5])
    2.5
    """
    return _native.Medians(costs, EVERY_CORE).sod(candidate, strings, weight_list(weights))


def lower_bound(
    strings: Strings,
    *,
    weights: Weights = None,
    costs: Costs | None = None,
    threads: int | None = None,
) -> float:
    """A value that no string's SOD is below. The costs must be a metric.

    >>> sw.lower_bound(["cat", "cut", "bat"])
    2.0
    """
    return _native.Medians(costs, control(threads)).lower_bound(strings, weight_list(weights))


class DynamicMedian(Generic[S]):
    """Jiang's median, which takes one string at a time and can be read after each.

    >>> running = sw.DynamicMedian()
    >>> for string in ["cut", "cat", "cat"]:
    ...     running.add(string)
    >>> running
    DynamicMedian(value='cat', sod=1.0, count=3)
    """

    def __init__(self, *, costs: Costs | None = None, seed: int = 0) -> None:
        self._costs, self._seed = costs, checked_seed(seed)
        self._median = _native.DynamicMedian(_native.Medians(costs, EVERY_CORE, seed=self._seed))

    def add(self, string: S, *, weight: float = 1) -> None:
        """Takes one more string. A weight of 0 changes nothing."""
        self._median.add(string, weight)

    @property
    def value(self) -> S | None:
        """The median so far, or None before the first string."""
        value: S | None = self._median.current()[0]
        return value

    @property
    def sod(self) -> float:
        """Its weighted sum of distances to the strings so far."""
        return self._median.current()[1]

    @property
    def count(self) -> int:
        """How many strings have been added."""
        return self._median.current()[2]

    def __getstate__(self) -> tuple[Any, ...]:
        return self._costs, self._seed, self._median.state()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        costs, seed, stored = state
        DynamicMedian.__init__(self, costs=costs, seed=seed)
        if stored is not None:
            self._median.resume(stored)

    def __repr__(self) -> str:
        return f"DynamicMedian(value={self.value!r}, sod={self.sod}, count={self.count})"


@dataclass(frozen=True, slots=True, eq=False)
class Clustering(Generic[S]):
    """The result of `k_medians`."""

    medians: list[S]
    """One for each cluster; fewer than k only if fewer suffice for a cost of 0."""
    labels: NDArray[np.intp]
    """The position in `medians` of each string's cluster."""
    distances: Floats
    """The distance to each string from its median."""
    cost: float
    """The weighted sum of `distances`."""
    history: list[float]
    """The cost before the first round and after each. It never rises."""


def k_medians(
    strings: Iterable[S],
    k: int,
    *,
    weights: Weights = None,
    costs: Costs | None = None,
    method: str = "search",
    starts: int | None = None,
    sample: int | None = None,
    rounds: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = None,
) -> Clustering[S]:
    """Splits `strings` into `k` clusters, each with a median. The result is a local optimum.

    It tries `starts` seeded starts on at most `sample` strings, and improves the best on all the
    strings for at most `rounds` rounds. None leaves each to the library.

    >>> sorted(sw.k_medians(["cat", "cut", "bat", "horse", "house", "horse"], 2).medians)
    ['cat', 'horse']
    """
    options = _native.Medians(costs, control(threads, progress), method, seed=checked_seed(seed))
    found, (labels, distances), cost, history = options.k_medians(
        strings,
        weight_list(weights),
        count("k", k),
        optional_count("starts", starts),
        optional_count("sample", sample),
        optional_count("rounds", rounds),
    )
    return Clustering(found, np.array(labels, np.intp), np.array(distances), cost, history)


def nearest(
    medians: Strings,
    strings: Strings,
    *,
    costs: Costs | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> tuple[NDArray[np.intp], Floats]:
    """For each string, the position of the nearest of `medians`, and the distance from it.

    Of equally near ones, it is the first.

    >>> positions, distances = sw.nearest(["cat", "horse"], ["house", "cart"])
    >>> positions.tolist()
    [1, 0]
    """
    options = _native.Medians(costs, control(threads, progress))
    positions, distances = options.nearest(medians, strings)
    return np.array(positions, np.intp), np.array(distances)
