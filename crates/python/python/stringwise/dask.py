"""Matrices as lazy Dask arrays, and medians over partitions of groups as lazy bags.

Each task runs on one thread, since Dask supplies the parallelism. Every worker needs stringwise.

>>> sw.dask.cdist(["cat", "cart", "dog"], chunks=2).sum().compute().item()
16
>>> [found.value for found in sw.dask.medians([["cat", "cut", "bat"], ["dog"]]).compute()]
['cat', 'dog']
"""

import itertools
import uuid
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

try:
    import dask.array as da
    import dask.bag as db
    from dask.highlevelgraph import HighLevelGraph
except ModuleNotFoundError as error:
    error.add_note("stringwise.dask needs the extra: pip install 'stringwise[dask]'")
    raise

from . import _consensus, _distances, _medians, _native
from ._arguments import Strings, Weights, count, weight_lists
from ._consensus import ConsensusModel
from ._costs import Costs
from ._errors import LimitError
from ._kernel import Kernel

__all__ = ["cdist", "consensuses", "gram", "medians"]

Groups: TypeAlias = Iterable[Strings] | db.Bag
GroupWeights: TypeAlias = Iterable[Weights] | db.Bag | None
_Weighted: TypeAlias = tuple[Strings, Weights]

# 32 MB of float64 a block.
_CHUNKS = 2000
_PARTITION_SIZE = 1000


def gram(
    xs: Strings | da.Array,
    ys: Strings | da.Array | None = None,
    *,
    chunks: int = _CHUNKS,
    **options: Any,
) -> da.Array:
    """`stringwise.gram` in blocks of `chunks` rows and columns. `options` are those of `Kernel`.

    A one-dimensional Dask array of strings stays on the cluster, and keeps its own chunks.
    """
    block = partial(Kernel(**options).gram, threads=1)
    return _matrix("gram", block, xs, ys, chunks, symmetric=True)


def cdist(
    xs: Strings | da.Array,
    ys: Strings | da.Array | None = None,
    *,
    costs: Costs | None = None,
    cutoff: float | None = None,
    chunks: int = _CHUNKS,
) -> da.Array:
    """`stringwise.cdist` in blocks of `chunks` rows and columns; see `gram`."""
    block = partial(_distances.cdist, costs=costs, cutoff=cutoff, threads=1)
    # Fractional costs added in the other order can differ in the last bit.
    return _matrix("cdist", block, xs, ys, chunks, symmetric=costs is None)


def medians(
    groups: Groups,
    *,
    weights: GroupWeights = None,
    partition_size: int = _PARTITION_SIZE,
    **options: Any,
) -> db.Bag:
    """`stringwise.medians` as a bag, with the same `options`.

    `groups` is a bag, or a collection to cut into partitions of `partition_size`. With a bag,
    `weights` is a bag with the same partitions.
    """
    options.setdefault("threads", 1)
    solve: Callable[..., Any] = partial(_medians.medians, **options)
    solve([])  # Bad options fail here and now, not on a worker.
    weighted = _weighted(groups, weights, partition_size, allow_empty=False)
    return weighted.map_partitions(partial(_partition, solve), _numbers(weighted))


def consensuses(
    groups: Groups,
    *,
    weights: GroupWeights = None,
    length: int | None = None,
    model: ConsensusModel | None = None,
    partition_size: int = _PARTITION_SIZE,
) -> db.Bag:
    """`stringwise.consensuses` as a bag; see `medians`.

    Unless a `model` is given, one task learns it from the first groups, and all partitions wait for
    it and share it.
    """
    weighted = _weighted(groups, weights, partition_size, allow_empty=True)
    shared: Any = model
    if model is None:
        first = weighted.reduction(_first, _first_of_parts)
        shared = first.apply(partial(_learn, length=length))
    solve = partial(_consensus.consensuses, length=length, threads=1)
    return weighted.map_partitions(partial(_partition, solve), _numbers(weighted), model=shared)


def _matrix(
    label: str,
    block: Callable[..., NDArray[Any]],
    xs: Strings | da.Array,
    ys: Strings | da.Array | None,
    chunks: int,
    symmetric: bool,
) -> da.Array:
    empty = block([])
    rows = _vector(xs, "xs", chunks)
    columns = rows if ys is None else _vector(ys, "ys", chunks)
    name = f"{label}-{uuid.uuid4().hex}"
    tasks: dict[Any, tuple[Any, ...]] = {}
    for i, j in itertools.product(range(rows.npartitions), range(columns.npartitions)):
        if ys is None and i == j:
            tasks[name, i, j] = (block, (rows.name, i))
        elif ys is None and i > j and symmetric:
            tasks[name, i, j] = (np.transpose, (name, j, i))
        else:
            tasks[name, i, j] = (block, (rows.name, i), (columns.name, j))
    graph = HighLevelGraph.from_collections(name, tasks, dependencies=[rows, columns])
    return da.Array(graph, name, rows.chunks + columns.chunks, meta=empty)


def _vector(strings: Strings | da.Array, name: str, chunks: int) -> da.Array:
    if isinstance(strings, da.Array):
        if strings.ndim != 1:
            raise ValueError(f"{name} must have one dimension, not {strings.ndim}")
        return strings
    items = _native.items(strings, name)
    # A worker would count a bad string's position from the start of its block.
    _native.check_strings(items, name)
    vector: da.Array = da.from_array(
        np.fromiter(items, object), _size("chunks", chunks), name=False
    )
    return vector


def _weighted(
    groups: Groups, weights: GroupWeights, partition_size: int, *, allow_empty: bool
) -> db.Bag:
    """A bag of each group with its weights."""
    if isinstance(groups, db.Bag):
        if weights is not None and not isinstance(weights, db.Bag):
            raise TypeError("where groups is a bag, weights must be one too")
        return groups.map(_pair, weights)
    lists = []
    for position, group in enumerate(_native.items(groups, "groups")):
        lists.append(_native.items(group, f"groups[{position}]"))
        _native.check_strings(lists[-1], f"groups[{position}]")
        if not (lists[-1] or allow_empty):
            raise ValueError(f"group {position}: there are no strings")
    given = [None] * len(lists) if weights is None else weight_lists(weights) or []
    if len(given) != len(lists):
        raise ValueError(f"there are {len(given)} lists of weights for {len(lists)} groups")
    pairs = list(zip(lists, given, strict=True))
    return db.from_sequence(pairs, partition_size=_size("partition_size", partition_size))


def _size(name: str, value: int) -> int:
    if count(name, value) == 0:
        raise ValueError(f"{name} must be at least 1")
    return value


def _pair(group: Strings, weights: Weights) -> _Weighted:
    return group, weights


def _numbers(bag: db.Bag) -> db.Bag:
    """A bag in which each partition holds its own number."""
    return db.from_sequence(range(bag.npartitions), partition_size=1)


def _partition(
    call: Callable[..., Any], part: Iterable[_Weighted], number: list[int], **options: Any
) -> Any:
    try:
        return _unzipped(call, part, **options)
    except (TypeError, ValueError, LimitError) as error:
        # A lazy bag does not know how many groups its earlier partitions hold.
        error.args = (f"in partition {number[0]} of the bag, {error}",)
        raise


def _unzipped(call: Callable[..., Any], part: Iterable[_Weighted], **options: Any) -> Any:
    pairs = list(part)
    return call([group for group, _ in pairs], weights=[each for _, each in pairs], **options)


def _first(part: Iterable[_Weighted]) -> list[_Weighted]:
    return list(itertools.islice(part, _native.LEARNING_GROUPS))


def _first_of_parts(parts: Iterable[list[_Weighted]]) -> list[_Weighted]:
    return _first(itertools.chain.from_iterable(parts))


def _learn(first: list[_Weighted], length: int | None) -> Any:
    return _unzipped(ConsensusModel.learn, first, length=length)
