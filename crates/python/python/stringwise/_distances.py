"""Edit scripts and matrices of distances."""

import copy
from collections.abc import Iterable, Iterator
from typing import Any, Literal, TypeAlias

from numpy.typing import NDArray

from . import _native
from ._arguments import Floats, Progress, S, String, Strings, control, count
from ._costs import Costs

Edit: TypeAlias = tuple[Literal["insert", "delete", "replace"], int, int]


def all_editops(a: String, b: String, *, costs: Costs | None = None) -> Iterator[list[Edit]]:
    """Every cheapest script, made as it is asked for. There can be exponentially many.

    >>> len(list(sw.all_editops("ad", "abc")))
    2
    """
    return _AllEditops(copy.copy(a), copy.copy(b), costs)


class _AllEditops(Iterator[list[Edit]]):
    def __init__(self, a: String, b: String, costs: Costs | None, taken: int = 0) -> None:
        self._arguments = (a, b, costs)
        self._scripts = _native.Scripts(a, b, costs)
        self._taken = 0
        for _ in range(taken):
            next(self)

    def __next__(self) -> list[Edit]:
        script = next(self._scripts)
        self._taken += 1
        return script

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (*self._arguments, self._taken)

    def __repr__(self) -> str:
        return f"<iterator over cheapest scripts, {self._taken} taken>"


def apply_editops(edits: Iterable[tuple[str, int, int]], a: S, b: S) -> S:
    """Makes a script's edits, or any of them in their order, in `a`. New symbols come from `b`.

    >>> sw.apply_editops(sw.editops("ring", "brink")[:1], "ring", "brink")
    'bring'
    """
    checked = [(name, count("a position", i), count("a position", j)) for name, i, j in edits]
    _native.make_room(128 * len(checked), "the edits")
    return _native.apply_editops(checked, a, b)


def alignment(a: String, b: String, *, costs: Costs | None = None, width: int = 80) -> str:
    """The script of `editops` laid out for reading, in lines of at most `width` columns.

    >>> print(sw.alignment("ring", "brink"))
     ring
    +|||*
    brink
    """
    return _native.alignment(a, b, costs, count("width", width))


def prefix_distances(a: String, b: String, *, costs: Costs | None = None) -> Floats:
    """Wagner and Fischer's table: cell [i, j] is the distance from `a[:i]` to `b[:j]`.

    >>> sw.prefix_distances("a", "ab").tolist()
    [[0.0, 1.0, 2.0], [1.0, 0.0, 1.0]]
    """
    return _native.prefix_distances(a, b, costs)


def cdist(
    xs: Strings,
    ys: Strings | None = None,
    *,
    costs: Costs | None = None,
    cutoff: float | None = None,
    out: NDArray[Any] | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> NDArray[Any]:
    """The distance from each of `xs` (rows) to each of `ys` (columns), or of `xs` again.

    The matrix is int32, or float64 if `costs` or `cutoff` is given. Distances past the cutoff are
    infinity. `out` is filled and returned in place of a new array; it may be a memory map.

    >>> sw.cdist(["cat", "cart"], ["car", "dog"]).tolist()
    [[1, 3], [1, 4]]
    """
    return _native.cdist(xs, ys, costs, cutoff, out, control(threads, progress))
