"""Rivals that recover the source of each group of noisy copies."""

from collections.abc import Callable


def abpoa(groups: list[list[str]]) -> Callable[[], list[str]]:
    import pyabpoa

    aligner = pyabpoa.msa_aligner()
    return lambda: [aligner.msa(reads, True, False).cons_seq[0] for reads in groups]


def abpoa_protein(groups: list[list[str]]) -> Callable[[], list[str]]:
    import pyabpoa

    aligner = pyabpoa.msa_aligner(is_aa=True)
    return lambda: [aligner.msa(reads, True, False).cons_seq[0] for reads in groups]
