"""Rivals that measure edit distances. Each answers with its distances."""

from collections.abc import Callable
from typing import Any

Pair = tuple[str, str]
# The alphabet, the cost of replacing each of its symbols with each, and the cost of a gap.
Table = tuple[str, list[list[int]], int]
Rival = tuple[Callable[[], Any], Callable[[Any], Any]]

# Where rapidfuzz starts to double its band. Without a hint it fills the whole table.
HINT = 32
CUTOFF = 3
# An insertion, a deletion and a substitution. These do not reduce to a common subsequence.
WEIGHTS = (2, 2, 3)
INDELS = (1, 1, 2)


def lengths(scripts: list[Any]) -> list[int]:
    return [len(script) for script in scripts]


def rectangle(sides: tuple[list[str], list[str]]) -> Callable[[], Any]:
    from rapidfuzz.distance.Levenshtein import distance
    from rapidfuzz.process import cdist

    return lambda: cdist(*sides, scorer=distance)


def near(given: tuple[tuple[list[str], list[str]], int]) -> Callable[[], Any]:
    from rapidfuzz.distance.Levenshtein import distance
    from rapidfuzz.process import cdist

    sides, cutoff = given
    return lambda: cdist(*sides, scorer=distance, score_cutoff=cutoff)


def all_pairs(strings: list[str]) -> Callable[[], Any]:
    from rapidfuzz.distance.Levenshtein import distance
    from rapidfuzz.process import cdist

    return lambda: cdist(strings, strings, scorer=distance)


def all_pairs_by_table(given: tuple[list[str], Table]) -> Rival:
    import numpy as np
    import stringzilla
    import stringzillas

    strings, (alphabet, substitutions, gap) = given
    size = len(alphabet)
    classes = np.zeros(256, dtype=np.uint8)
    classes[list(alphabet.encode())] = range(size)
    scores = np.zeros((32, 32), dtype=np.int8)
    scores[:size, :size] = np.negative(substitutions)
    device = stringzillas.DeviceScope(cpu_cores=1)
    engine = stringzillas.NeedlemanWunschScores(classes, scores, -gap, -gap, device)
    packed = stringzilla.Strs(strings)
    return lambda: engine(packed, device=device), np.negative


def rapidfuzz_short_pairs(pairs: list[Pair]) -> Callable[[], Any]:
    from rapidfuzz.distance.Levenshtein import distance

    return lambda: [distance(a, b) for a, b in pairs]


def rapidfuzz_short_cutoffs(pairs: list[Pair]) -> Callable[[], Any]:
    from rapidfuzz.distance.Levenshtein import distance

    return lambda: [distance(a, b, score_cutoff=CUTOFF) for a, b in pairs]


def rapidfuzz_short_weighted(pairs: list[Pair]) -> Callable[[], Any]:
    from rapidfuzz.distance.Levenshtein import distance

    return lambda: [distance(a, b, weights=WEIGHTS) for a, b in pairs]


def rapidfuzz_short_indels(pairs: list[Pair]) -> Callable[[], Any]:
    from rapidfuzz.distance.Levenshtein import distance

    return lambda: [distance(a, b, weights=INDELS) for a, b in pairs]


def rapidfuzz_sentences(pairs: list[Pair]) -> Callable[[], Any]:
    from rapidfuzz.distance.Levenshtein import distance

    return lambda: [distance(a.split(), b.split()) for a, b in pairs]


def rapidfuzz_short_scripts(pairs: list[Pair]) -> Rival:
    from rapidfuzz.distance.Levenshtein import editops

    return lambda: [editops(a, b).as_list() for a, b in pairs], lengths


def rapidfuzz_distance(pair: Pair) -> Callable[[], Any]:
    from rapidfuzz.distance.Levenshtein import distance

    return lambda: distance(*pair, score_hint=HINT)


def rapidfuzz_script(pair: Pair) -> Rival:
    from rapidfuzz.distance.Levenshtein import editops

    return lambda: editops(*pair, score_hint=HINT), len


def edlib_distance(pair: Pair) -> Rival:
    import edlib

    return lambda: edlib.align(*pair), lambda found: found["editDistance"]


def edlib_script(pair: Pair) -> Rival:
    import edlib

    return lambda: edlib.align(*pair, task="path"), lambda found: found["editDistance"]


def script_by_table(given: tuple[Pair, Table]) -> Rival:
    import parasail

    (source, target), (alphabet, substitutions, gap) = given
    scores = parasail.matrix_create(alphabet, 0, 0)
    for row, costs in enumerate(substitutions):
        for column, cost in enumerate(costs):
            scores.set_value(row, column, -cost)

    def align() -> Any:
        # The striped kernels are wrong when opening a gap costs the same as extending it.
        found = parasail.nw_trace_scan_16(source, target, gap, gap, scores)
        return found.score, found.cigar

    return align, lambda found: -found[0]
