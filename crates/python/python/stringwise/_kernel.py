"""The string subsequence kernel."""

import copy
import itertools
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, Generic, TypeAlias, TypeVar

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
    control,
    count,
    optional_count,
)
from ._native import DEFAULT_DECAY, DEFAULT_LENGTH

Length: TypeAlias = int | Iterable[int] | Mapping[int, float]
V = TypeVar("V", float, Floats)


@dataclass(frozen=True, slots=True, eq=False)
class Gradient(Generic[V]):
    """A kernel value, or an array of them, with the exact derivative by each parameter."""

    value: V
    match_decay: V
    gap_decay: V
    weights: dict[int, V]
    """The derivative by the weight of each length."""

    @property
    def decay(self) -> V:
        """The derivative when both decays move together."""
        return self.match_decay + self.gap_decay


@dataclass(frozen=True, repr=False)
class Kernel:
    """The subsequence kernel, with checked parameters.

    `length` is one length, several (`range(1, 6)`), or a weight for each (`{2: 1.0, 3: 0.5}`). An
    occurrence weighs `decay` to the power of its span; `match_decay` and `gap_decay` override that
    for its own symbols and for those it skips. `algorithm` is one of `ALGORITHMS`. `max_gaps`
    counts only occurrences that skip at most so many symbols, which is a different kernel.

    >>> kernel = sw.Kernel(length=2, normalize=False)
    >>> kernel("cat", "car")
    0.0625
    """

    length: Length = field(default=DEFAULT_LENGTH, hash=False)
    decay: float = DEFAULT_DECAY
    _: KW_ONLY
    normalize: bool = True
    algorithm: str = "auto"
    match_decay: float | None = None
    gap_decay: float | None = None
    max_gaps: int | None = None
    _kernel: _native.Kernel = field(init=False, compare=False)

    def __post_init__(self) -> None:
        weights = _weights(self.length)
        kernel = _native.Kernel(
            weights,
            self.decay if self.match_decay is None else self.match_decay,
            self.decay if self.gap_decay is None else self.gap_decay,
            self.normalize,
            self.algorithm,
            optional_count("max_gaps", self.max_gaps),
        )
        object.__setattr__(self, "_kernel", kernel)
        if not isinstance(self.length, int | range):
            object.__setattr__(self, "length", dict(weights))

    @property
    def weights(self) -> dict[int, float]:
        """The weight of each length, shortest first."""
        return dict(self._kernel.weights())

    def __call__(self, s: String, t: String) -> float:
        """K(s, t)."""
        return self._kernel.value(s, t, EVERY_CORE)

    def by_length(self, s: String, t: String) -> Floats:
        """The kernel of each single length, from 1 to the greatest.

        >>> sw.Kernel(length=2, normalize=False).by_length("cat", "car").tolist()
        [0.5, 0.0625]
        """
        return np.array(self._kernel.by_length(s, t, EVERY_CORE))

    def gram(
        self,
        xs: Strings,
        ys: Strings | None = None,
        *,
        out: NDArray[Any] | None = None,
        threads: int | None = None,
        progress: Progress = None,
    ) -> Floats:
        """K between each of `xs` (rows) and each of `ys` (columns), or of `xs` again.

        `out` is filled a block of rows at a time, and returned. It may be a memory map that is
        larger than memory.
        """
        run = control(threads, progress)
        if out is None:
            return self._kernel.gram(xs, ys, run)
        rows = _native.items(xs, "xs")
        columns = None if ys is None else _native.items(ys, "ys")
        shape = (len(rows), len(rows if columns is None else columns))
        if getattr(out, "shape", None) != shape or not np.issubdtype(out.dtype, np.floating):
            raise ValueError(f"out must be an array of floats of shape {shape}")
        done = 0

        def write(block: Floats) -> None:
            nonlocal done
            out[done : done + len(block)] = block
            done += len(block)

        self._kernel.gram_blocks(rows, columns, write, run)
        return out

    def diagonal(self, xs: Strings, *, threads: int | None = None) -> Floats:
        """K(x, x) for each of `xs`."""
        return self._kernel.diagonal(xs, control(threads))

    def prepare(self, xs: Strings, *, threads: int | None = None) -> "Reference":
        """Does the work on `xs` once, for comparing many later strings with them."""
        return Reference(self, xs, threads=threads)

    def gradient(self, s: String, t: String) -> Gradient[float]:
        """K(s, t) with its derivatives.

        >>> sw.Kernel(length=2, normalize=False).gradient("cat", "car").decay
        0.5
        """
        return self._gradient(self._kernel.gradient(s, t, EVERY_CORE))

    def gram_gradient(
        self,
        xs: Strings,
        ys: Strings | None = None,
        *,
        threads: int | None = None,
        progress: Progress = None,
    ) -> Gradient[Floats]:
        """`gram` with its derivatives."""
        return self._gradient(self._kernel.gram_gradient(xs, ys, control(threads, progress)))

    def diagonal_gradient(self, xs: Strings, *, threads: int | None = None) -> Gradient[Floats]:
        """`diagonal` with its derivatives."""
        return self._gradient(self._kernel.diagonal_gradient(xs, control(threads)))

    def features(
        self, xs: Iterable[S], *, threads: int | None = None, progress: Progress = None
    ) -> tuple[Floats, list[S]]:
        """A row of exact features for each string, and the subsequence of each column.

        The product of two rows is the kernel of their strings.

        >>> matrix, subsequences = sw.Kernel(length=2, normalize=False).features(["cat"])
        >>> {name: x for name, x in sorted(zip(subsequences, matrix[0].tolist())) if x}
        {'at': 0.25, 'ca': 0.25, 'ct': 0.125}
        """
        return self._kernel.features(xs, control(threads, progress))

    def features_for(
        self,
        xs: Strings,
        subsequences: Strings,
        *,
        threads: int | None = None,
        progress: Progress = None,
    ) -> Floats:
        """The features of `xs` for the given subsequences alone, such as a training set's.

        >>> sw.Kernel(length=2, normalize=False).features_for(["scat"], ["ct", "cr"]).tolist()
        [[0.125, 0.0]]
        """
        return self._kernel.features_for(xs, subsequences, control(threads, progress))

    def explain(self, s: S, t: S, *, top: int = 10) -> list[tuple[S, float]]:
        """The `top` subsequences that add most to K(s, t), each with what it adds.

        >>> sw.Kernel(length=2, normalize=False).explain("cat", "car")
        [('ca', 0.0625)]
        """
        return self._kernel.explain(s, t, count("top", top), EVERY_CORE)

    def suffix_table(self, s: String, t: String) -> Floats:
        """The dynamic programme's table: the raw kernel of occurrences that end at [i, j]."""
        return self._kernel.suffix_table(s, t, EVERY_CORE)

    def choice(self, xs: Strings, ys: Strings | None = None) -> str:
        """The name of the algorithm that `gram` would use."""
        return self._kernel.choice(xs, ys, EVERY_CORE)

    def pair_choice(self, s: String, t: String) -> str:
        """The name of the algorithm that a call on one pair would use."""
        return self._kernel.pair_choice(s, t, EVERY_CORE)

    def _gradient(self, parts: tuple[V, V, V, list[V]]) -> Gradient[V]:
        value, match_decay, gap_decay, weights = parts
        by_length = dict(zip(self.weights, weights, strict=True))
        return Gradient(value, match_decay, gap_decay, by_length)

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.init}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Kernel.__init__(self, **state)

    def __repr__(self) -> str:
        given = self.__getstate__().items()
        return f"Kernel({', '.join(f'{k}={v!r}' for k, v in given if v is not None)})"


class Reference:
    """Strings that a kernel has prepared, such as a training set. See `Kernel.prepare`.

    >>> reference = sw.Kernel(length=2, normalize=False).prepare(["car", "dog"])
    >>> reference.gram(["cat"]).tolist()
    [[0.0625, 0.0]]
    """

    def __init__(self, kernel: Kernel, xs: Strings, *, threads: int | None = None) -> None:
        self.kernel = kernel
        self._strings = [copy.copy(x) for x in _native.items(xs, "xs")]
        self._reference = kernel._kernel.prepare(self._strings, control(threads))

    @property
    def algorithm(self) -> str:
        """The name of the algorithm that it is prepared for."""
        return self._reference.algorithm()

    def gram(self, xs: Strings, *, threads: int | None = None, progress: Progress = None) -> Floats:
        """K between each of `xs` (rows) and each prepared string (columns)."""
        return self._reference.cross(xs, control(threads, progress))

    def __len__(self) -> int:
        return len(self._strings)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.kernel, self._strings)

    def __repr__(self) -> str:
        return f"<Reference of {len(self)} strings for {self.kernel!r}>"


def ssk(
    s: String,
    t: String,
    *,
    length: Length = DEFAULT_LENGTH,
    decay: float = DEFAULT_DECAY,
    normalize: bool = True,
    algorithm: str = "auto",
) -> float:
    """The subsequence kernel of two strings. `Kernel` explains the options and has more.

    >>> round(sw.ssk("science is organized knowledge", "wisdom is organized life"), 6)
    0.478455
    """
    kernel = _native.Kernel(_weights(length), decay, decay, normalize, algorithm, None)
    return kernel.value(s, t, EVERY_CORE)


def gram(
    xs: Strings,
    ys: Strings | None = None,
    *,
    length: Length = DEFAULT_LENGTH,
    decay: float = DEFAULT_DECAY,
    normalize: bool = True,
    algorithm: str = "auto",
    threads: int | None = None,
    progress: Progress = None,
) -> Floats:
    """The kernel between each of `xs` (rows) and each of `ys` (columns), or of `xs` again.

    `Kernel` explains the options and has more.

    >>> sw.gram(["cat", "car"], length=2).round(3).tolist()
    [[1.0, 0.444], [0.444, 1.0]]
    """
    kernel = Kernel(length, decay, normalize=normalize, algorithm=algorithm)
    return kernel.gram(xs, ys, threads=threads, progress=progress)


def _weights(length: Length) -> list[tuple[int, float]]:
    pairs: Iterable[tuple[int, float]]
    if isinstance(length, int | str | bytes) or not isinstance(length, Iterable):
        return [(count("length", length), 1.0)]  # type: ignore[arg-type]
    pairs = length.items() if isinstance(length, Mapping) else ((each, 1.0) for each in length)
    # One more than the limit is enough to be refused, however long the range.
    first = itertools.islice(pairs, _native.MAX_LENGTH + 1)
    return [(count("length", each), weight) for each, weight in first]
