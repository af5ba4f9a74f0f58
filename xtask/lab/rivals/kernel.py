"""The rival string kernel, and the classifier of Lodhi et al.'s experiment."""

from collections.abc import Callable
from typing import Any


def gram(given: tuple[list[str], list[str] | None, int, float]) -> Callable[[], Any]:
    """The normalised sum of the kernels of lengths 1 to p, of rows with columns or themselves."""
    import numpy
    from strkernels import SubsequenceStringKernel

    strings, others, length, decay = given
    kernel = SubsequenceStringKernel(maxlen=length, ssk_lambda=decay)
    rows = numpy.array(strings)
    columns = rows if others is None else numpy.array(others)
    return lambda: kernel(rows, columns)


def pair(given: tuple[list[str], int, float]) -> Callable[[], Any]:
    """The same kernel of two strings."""
    import numpy
    from strkernels import SubsequenceStringKernel

    (s, t), length, decay = given
    kernel = SubsequenceStringKernel(maxlen=length, ssk_lambda=decay)
    rows, columns = numpy.array([s]), numpy.array([t])
    return lambda: kernel(rows, columns)[0, 0]


def mean_f1(
    given: tuple[list[list[float]], list[str], list[str], list[list[int]]],
) -> Callable[[], list[float]]:
    """Each class's F1 against the rest, averaged over draws, each a list of test rows."""
    import numpy
    from sklearn.metrics import f1_score
    from sklearn.svm import SVC

    rows, labels, classes, draws = given
    matrix = numpy.array(rows)

    def score(name: str, test: list[int]) -> float:
        truth = numpy.array(labels) == name
        train = numpy.setdiff1d(numpy.arange(len(labels)), test)
        model = SVC(kernel="precomputed").fit(matrix[numpy.ix_(train, train)], truth[train])
        predicted = model.predict(matrix[numpy.ix_(numpy.array(test), train)])
        return float(f1_score(truth[test], predicted, zero_division=0))

    return lambda: [sum(score(name, test) for test in draws) / len(draws) for name in classes]
