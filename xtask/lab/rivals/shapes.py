"""DTW distances, barycentres and k-means, on the positions and directions of a drawing."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Drawing = list[list[list[float]]]
Labelled = list[tuple[str, Drawing]]
Series = NDArray[np.float64]
Prototypes = list[tuple[str, Series]]

POINTS = 32
# Of 0.5, 1, 2 and 3, this weight on direction gave the rival its best accuracy on pendigits.
DIRECTION = 0.5


def arrays(drawing: Drawing) -> list[Series]:
    return [np.array(stroke) for stroke in drawing]


def encode(drawing: Drawing | list[Series]) -> Series:
    """Evenly spaced points, centred and scaled, each with the direction of the pen."""
    points = np.concatenate(drawing)
    along = np.append(0, np.hypot(*np.diff(points, axis=0).T).cumsum())
    cuts = np.linspace(0, along[-1], POINTS + 1)
    points = np.column_stack([np.interp(cuts, along, axis) for axis in points.T])
    vectors = np.diff(points, axis=0)
    places = points[1:] - points.mean(axis=0)
    radius = np.sqrt((places**2).sum(axis=1).mean())
    lengths = np.hypot(*vectors.T)[:, None]
    return np.hstack([places / (radius + 1e-12), DIRECTION * vectors / (lengths + 1e-12)])


def distance(pair: tuple[Drawing, Drawing]) -> Callable[[], float]:
    from dtaidistance import dtw_ndim

    first, second = (arrays(drawing) for drawing in pair)
    return lambda: dtw_ndim.distance_fast(encode(first), encode(second))


def barycentre(drawings: list[Drawing]) -> Callable[[], Series]:
    from dtaidistance.dtw_barycenter import dba_loop

    given = [arrays(drawing) for drawing in drawings]
    return lambda: np.asarray(dba_loop(np.array([encode(one) for one in given]), use_c=True))


def nearest(given: tuple[list[Drawing], list[Drawing]]) -> Callable[[], NDArray[np.intp]]:
    """The nearest prototype to each drawing, in one call to the rival's C code."""
    from dtaidistance import dtw_ndim

    prototypes = [encode(drawing) for drawing in given[0]]
    drawings = [arrays(drawing) for drawing in given[1]]

    def work() -> NDArray[np.intp]:
        series = np.array([*map(encode, drawings), *prototypes])
        block = ((0, len(drawings)), (len(drawings), len(series)))
        found = dtw_ndim.distance_matrix_fast(series, block=block, compact=True, parallel=False)
        return np.asarray(np.reshape(found, (len(drawings), -1)).argmin(axis=1))

    return work


def barycentres(
    given: tuple[Labelled, Labelled, int],
) -> tuple[Callable[[], Prototypes], Callable[[Prototypes], float]]:
    """Times the fit, encoding included, and answers with the test accuracy in percent."""
    import random

    from dtaidistance import dtw_ndim
    from dtaidistance.clustering.kmeans import KMeans

    train, test, per_class = given

    def fit() -> Prototypes:
        random.seed(0)
        np.random.seed(0)  # dtaidistance draws from the global generator
        prototypes: Prototypes = []
        for label in sorted({label for label, _ in train}):
            series = np.array([encode(drawing) for own, drawing in train if own == label])
            model = KMeans(k=per_class, dists_options={"use_c": True}, show_progress=False)
            model.fit(series, use_parallel=False)
            prototypes += [(label, np.asarray(mean)) for mean in model.means]
        return prototypes

    def accuracy(prototypes: Prototypes) -> float:
        def predict(series: Series) -> str:
            return min(prototypes, key=lambda one: dtw_ndim.distance_fast(one[1], series))[0]

        return 100 * sum(predict(encode(drawing)) == label for label, drawing in test) / len(test)

    return fit, accuracy
