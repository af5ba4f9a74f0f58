"""Medians, morphs and prototypes of drawings.

A drawing is a list of strokes, each an (n, 2) array of x and y. Pictures show y pointing down.

>>> ticks = [[[(0, 0), (1, depth), (3, -2)]] for depth in (0.8, 1.0, 1.3)]
>>> dashes = [[[(0, 0), (5, slope)]] for slope in (0.2, -0.2)]
>>> prototypes = sw.shapes.Prototypes(per_class=1).fit(ticks + dashes, ["v"] * 3 + ["-"] * 2)
>>> prototypes.predict([[[(0, 0), (10, 11), (30, -20)]]]).tolist()
['v']
"""

import dataclasses
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _files, _native
from ._arguments import (
    EVERY_CORE,
    Control,
    Floats,
    Progress,
    Weights,
    checked_seed,
    control,
    count,
    optional_count,
    weight_list,
)

__all__ = [
    "Median",
    "Model",
    "Morph",
    "Prototype",
    "Prototypes",
    "distance",
    "dynamic_medians",
    "median",
    "medians_svg",
    "morph",
    "morph_svg",
]

Drawing: TypeAlias = Iterable[ArrayLike]
Strokes: TypeAlias = list[Floats]
Steps: TypeAlias = NDArray[np.float32]

_DEFAULT = _native.shape_model(None)


@dataclass(frozen=True, kw_only=True)
class Model:
    """How drawings become strings of vectors, and which differences between them count.

    >>> sw.shapes.Model.tutorial(1).encode([[(0, 0), (2, 0), (2, 1)]])[:, :2].tolist()
    [[1.0, 0.0], [1.0, 0.0], [0.0, 1.0]]
    """

    vectors: int | None = None
    """Cut each drawing into this many vectors, so that size makes no difference."""
    delta: float | None = None
    """Or into vectors of this length Δ. With neither, the library picks a number of vectors."""
    gap: float = _DEFAULT["gap"]
    """The cost of inserting or deleting a vector, over its length."""
    position: float = _DEFAULT["position"]
    """The cost, in Δ, of moving a vector by the drawing's radius."""
    lift: float = _DEFAULT["lift"]
    """The cost, in Δ, of lifting the pen for a vector."""
    exponent: float = _DEFAULT["exponent"]
    """The exponent of the Minkowski distance between vectors."""
    any_rotation: bool = False
    """Ignore how a drawing is turned."""
    any_direction: bool = False
    """Ignore from which end it was drawn."""
    closed: bool = False
    """Join its end to its start, and ignore where on that outline it starts."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "vectors", optional_count("vectors", self.vectors))
        _options(self)

    @classmethod
    def tutorial(cls, delta: float) -> Self:
        """Vectors of length `delta`; a gap costs |a| and a substitution |a − b|."""
        return cls(**_native.shape_model(delta))

    def encode(self, drawing: Drawing) -> Steps:
        """The drawing as a string: a row of dx, dy, x, y, lifted part and share for each vector."""
        return _options(self).encode(drawing)

    def decode(self, steps: ArrayLike) -> Strokes:
        """The curve that the rows of `encode` trace from the origin."""
        return _options(self).decode(np.asarray(steps, np.float32).tolist())


@dataclass(frozen=True, eq=False, repr=False)
class Median:
    """The median of some drawings. A notebook shows it as a picture."""

    drawing: Strokes
    """The median, at the drawings' typical place and size."""
    steps: Steps
    sod: float
    """The weighted sum of the distances from it to each drawing."""
    samples: list[Strokes]
    """The drawings, laid over the median."""
    member: int | None
    """The position of the input that it is, if it is one."""

    def _repr_svg_(self) -> str:
        return medians_svg({"": self})

    def __repr__(self) -> str:
        return f"<Median of {len(self.samples)} drawings, sod={self.sod:.6g}>"


@dataclass(frozen=True, eq=False)
class Morph:
    """A drawing part of the way from one to another."""

    drawing: Strokes = field(repr=False)
    steps: Steps = field(repr=False)
    fraction: float
    alpha: float
    """Its distance from the first drawing."""


@dataclass(frozen=True, eq=False)
class Prototype:
    """One of the typical drawings of a class."""

    label: Hashable
    share: float
    """The part of the class's drawings, from 0 to 1, that it stands for."""
    drawing: Strokes = field(repr=False)
    steps: Steps = field(repr=False)


def distance(a: Drawing, b: Drawing, *, model: Model | None = None) -> float:
    """The edit distance between two drawings.

    >>> sw.shapes.distance([[(0, 0), (3, 0)]], [[(0, 0), (5, 0)]], model=Model.tutorial(1))
    2.0
    """
    return _options(model).distance(a, b)


def median(
    drawings: Iterable[Drawing],
    *,
    weights: Weights = None,
    model: Model | None = None,
    method: str = "search",
    seed: int = 0,
    threads: int | None = None,
) -> Median:
    """A drawing with a low weighted sum of distances to `drawings`.

    >>> lines = [[[(0, 0), (length, 0)]] for length in (2, 3, 9)]
    >>> sw.shapes.median(lines, model=Model.tutorial(1))
    <Median of 3 drawings, sod=7>
    """
    options = _options(model, control(threads), method, seed)
    return Median(*options.median(drawings, weight_list(weights)))


def dynamic_medians(
    drawings: Iterable[Drawing], *, model: Model | None = None, seed: int = 0
) -> list[tuple[Strokes, float]]:
    """Jiang's median after each drawing is added, with its SOD over the drawings so far."""
    return _options(model, seed=seed).dynamic_medians(drawings)


def morph(
    a: Drawing, b: Drawing, *, frames: int | Iterable[float] = 7, model: Model | None = None
) -> list[Morph]:
    """Weighted means of two drawings: `frames` of them from `a` to `b`, or at these fractions.

    >>> short, long = [[(0, 0), (3, 0)]], [[(0, 0), (5, 0)]]
    >>> sw.shapes.morph(short, long, frames=[0.5], model=Model.tutorial(1))
    [Morph(fraction=0.5, alpha=1.0)]
    """
    wanted = list(frames) if isinstance(frames, Iterable) else count("frames", frames)
    return [Morph(*frame) for frame in _options(model).morph(a, b, wanted)]


def medians_svg(medians: Mapping[Any, Median]) -> str:
    """An SVG document of each labelled median over its faded samples."""
    return _native.medians_svg([(str(k), m.drawing, m.sod, m.samples) for k, m in medians.items()])


def morph_svg(frames: Iterable[Morph]) -> str:
    """An SVG document of a morph, as a strip."""
    return _native.morph_svg([(frame.drawing, frame.fraction, frame.alpha) for frame in frames])


@dataclass(eq=False)
class Prototypes:
    """Classifies a drawing by the nearest of a few prototypes of each class.

    Drawings whose neighbours outvote their label are set aside, and the rest of each class are
    split by k-medians, with `method`. Unless `plain` is set, the medians are then tuned to tell the
    classes apart. `closed`, `any_rotation` and `any_direction` switch on those options of `model`.

    After `fit` or `load`, `prototypes_` lists the prototypes and `classes_` the labels.
    """

    per_class: int = _native.DEFAULT_PER_CLASS
    _: KW_ONLY
    closed: bool = False
    any_rotation: bool = False
    any_direction: bool = False
    model: Model | None = None
    method: str = "search"
    plain: bool = False
    seed: int = 0
    threads: int | None = None

    def fit(
        self, drawings: Iterable[Drawing], labels: Iterable[Hashable], *, progress: Progress = None
    ) -> Self:
        """Finds the prototypes."""
        given = _native.items(labels, "labels")
        for position, label in enumerate(given):
            if _native.is_missing(label):
                raise ValueError(f"labels[{position}] is {label}, not a label")
        names = {label: str(label) for label in dict.fromkeys(given)}
        if len(set(names.values())) < len(names):
            raise ValueError("two different labels read the same as text")
        switches = ("closed", "any_rotation", "any_direction")
        chosen: dict[str, Any] = {name: True for name in switches if getattr(self, name)}
        model = dataclasses.replace(self.model or Model(), **chosen)
        options = _options(model, control(self.threads, progress), self.method, self.seed)
        per_class = count("per_class", self.per_class)
        fitted = options.prototypes(drawings, [names[x] for x in given], per_class, self.plain)
        return self._keep(fitted, {name: label for label, name in names.items()})

    def nearest(
        self, drawings: Iterable[Drawing], *, progress: Progress = None
    ) -> tuple[NDArray[np.intp], Floats]:
        """For each drawing, the position in `prototypes_` of the nearest, and the distance."""
        positions, distances = self._fitted().classify(drawings, control(self.threads, progress))
        return np.array(positions, np.intp), np.array(distances)

    def predict(self, drawings: Iterable[Drawing], *, progress: Progress = None) -> NDArray[Any]:
        """The label of the nearest prototype to each drawing."""
        positions, _ = self.nearest(drawings, progress=progress)
        return _label_array([prototype.label for prototype in self.prototypes_])[positions]

    def score(self, drawings: Iterable[Drawing], labels: Iterable[Hashable]) -> float:
        """The share of `drawings` that get their label."""
        found, given = self.predict(drawings).tolist(), _native.items(labels, "labels")
        if not found or len(given) != len(found):
            raise ValueError(f"cannot score {len(given)} labels for {len(found)} drawings")
        return float(np.mean([a == b for a, b in zip(found, given, strict=True)]))

    def to_svg(self) -> str:
        """An SVG document of every prototype."""
        return self._fitted().to_svg()

    def save(self, path: _files.FilePath) -> None:
        """Writes JSON that the command reads too. Labels become text; pickling keeps their type."""
        _files.write(path, self._fitted().to_json())

    @classmethod
    def load(cls, path: _files.FilePath, *, threads: int | None = None) -> Self:
        """Reads what `save` or the command wrote."""
        fitted = _native.Prototypes(_files.read(path))
        sizes = Counter(name for name, *_ in fitted.all())
        loaded = cls(max(sizes.values()), model=Model(**fitted.model()), threads=threads)
        return loaded._keep(fitted, {name: name for name in sizes})

    def _keep(self, fitted: _native.Prototypes, labels: Mapping[str, Hashable]) -> Self:
        self._prototypes = fitted
        self.prototypes_ = [Prototype(labels[each[0]], *each[1:]) for each in fitted.all()]
        self.classes_ = _label_array(list(dict.fromkeys(each.label for each in self.prototypes_)))
        return self

    def _fitted(self) -> _native.Prototypes:
        if not hasattr(self, "_prototypes"):
            raise ValueError("these Prototypes are not fitted yet; call fit first")
        return self._prototypes


def _label_array(labels: list[Hashable]) -> NDArray[Any]:
    """NumPy would turn mixed labels into text, and tuples into rows."""
    if len(set(map(type, labels))) == 1 and np.isscalar(labels[0]):
        return np.array(labels)
    return np.fromiter(labels, object)


def _options(
    model: Model | None, run: Control = EVERY_CORE, method: str | None = None, seed: int = 0
) -> _native.Shapes:
    if model is not None and not isinstance(model, Model):
        raise TypeError(f"model must be a shapes.Model or None, not {type(model).__name__}")
    return _native.Shapes(model or Model(), run, method, checked_seed(seed))
