"""Our own Python package, run as the rivals are, on the inputs that they take."""

from collections.abc import Callable
from typing import Any

import numpy as np
import stringwise as sw
from distances import CUTOFF, INDELS, WEIGHTS, Pair, Table, lengths
from medians import Groups, Rival, scorer

Work = Callable[[], Any]


def _costs(table: Table) -> Any:
    alphabet, substitutions, gap = table
    rows = zip(alphabet, substitutions, strict=True)
    pairs = {(a, b): cost for a, row in rows for b, cost in zip(alphabet, row, strict=True)}
    return sw.Costs(gap, gap, substitutions=pairs)


def short_pairs(pairs: list[Pair]) -> Work:
    distance = sw.distance
    return lambda: [distance(a, b) for a, b in pairs]


def short_cutoffs(pairs: list[Pair]) -> tuple[Work, Callable[[Any], Any]]:
    distance = sw.distance
    return (
        lambda: [distance(a, b, cutoff=CUTOFF) for a, b in pairs],
        lambda found: [CUTOFF + 1 if value is None else value for value in found],
    )


def short_weighted(pairs: list[Pair], weights: tuple[int, int, int] = WEIGHTS) -> Work:
    distance, costs = sw.distance, sw.Costs(*weights)
    return lambda: [distance(a, b, costs=costs) for a, b in pairs]


def short_indels(pairs: list[Pair]) -> Work:
    return short_weighted(pairs, INDELS)


def sentences(pairs: list[Pair]) -> Work:
    distance = sw.distance
    return lambda: [distance(a.split(), b.split()) for a, b in pairs]


def short_scripts(pairs: list[Pair]) -> tuple[Work, Callable[[Any], Any]]:
    editops = sw.editops
    return lambda: [editops(a, b) for a, b in pairs], lengths


def rectangle(sides: tuple[list[str], list[str]]) -> Work:
    return lambda: sw.cdist(*sides, threads=1)


def near(given: tuple[tuple[list[str], list[str]], int]) -> tuple[Work, Callable[[Any], Any]]:
    sides, cutoff = given
    return (
        lambda: sw.cdist(*sides, cutoff=cutoff, threads=1),
        lambda found: np.minimum(found, cutoff + 1),
    )


def all_pairs(strings: list[str]) -> Work:
    return lambda: sw.cdist(strings, threads=1)


def all_pairs_by_table(given: tuple[list[str], Table]) -> Work:
    strings, costs = given[0], _costs(given[1])
    return lambda: sw.cdist(strings, costs=costs, threads=1)


def distance(pair: Pair) -> Work:
    return lambda: sw.distance(*pair)


def script(pair: Pair) -> tuple[Work, Callable[[Any], int]]:
    return lambda: sw.editops(*pair), len


def script_by_table(given: tuple[Pair, Table]) -> tuple[Work, Callable[[Any], float]]:
    (a, b), costs = given[0], _costs(given[1])

    def price(edits: Any) -> float:
        pairs = [(a[i], b[j]) for name, i, j in edits if name == "replace"]
        return float(
            sum(map(costs.substitutions.get, pairs)) + (len(edits) - len(pairs)) * costs.insert
        )

    return lambda: sw.editops(a, b, costs=costs), price


def medians(given: tuple[Groups, str]) -> Work:
    groups, method = given
    return lambda: [found.value for found in sw.medians(groups, method=method, threads=1)]


def median_sods(given: tuple[Groups, str]) -> Rival:
    return medians(given), scorer(given[0])


def median_calls(given: tuple[Groups, str]) -> Rival:
    groups, method = given
    median = sw.median
    return lambda: [median(strings, method=method).value for strings in groups], scorer(groups)


def consensuses(given: tuple[Groups, int]) -> Work:
    groups, length = given
    return lambda: [x.value for x in sw.consensuses(groups, length=length, threads=1) if x]


def gram(given: tuple[list[str], int, float, str, int]) -> tuple[Work, Callable[[Any], Any]]:
    """Answers with the corner of the matrix that the rival computes."""
    strings, p, decay, algorithm, corner = given
    return (
        lambda: sw.gram(
            strings, length=range(1, p + 1), decay=decay, algorithm=algorithm, threads=1
        ),
        lambda matrix: matrix[:corner, :corner],
    )


def kernel_pair(given: tuple[Pair, int, float]) -> Work:
    pair, p, decay = given
    return lambda: sw.ssk(*pair, length=range(1, p + 1), decay=decay)


def prototypes(given: tuple[Any, Any, int]) -> tuple[Work, Callable[[Any], float]]:
    def unzip(rows: Any) -> tuple[Any, Any]:
        return [[np.array(x) for x in drawing] for _, drawing in rows], [label for label, _ in rows]

    train, test, per_class = unzip(given[0]), unzip(given[1]), given[2]
    return (
        lambda: sw.shapes.Prototypes(per_class, threads=1).fit(*train),
        lambda fitted: 100 * fitted.score(*test),
    )
