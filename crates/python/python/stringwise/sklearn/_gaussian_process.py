"""The subsequence kernel for Gaussian processes."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
from sklearn.gaussian_process import kernels

from .._arguments import Floats, Strings
from .._kernel import Kernel, Length
from .._native import DEFAULT_DECAY, DEFAULT_LENGTH
from ._base import samples

Bounds: TypeAlias = tuple[float, float] | Literal["fixed"]


class SubsequenceKernel(kernels.GenericKernelMixin, kernels.Kernel):
    """A kernel for `GaussianProcessRegressor` and `GaussianProcessClassifier`.

    The optimiser tunes the two decays, by analytic gradients, and also `weights` if it is given
    bounds. `weights` multiplies the weights that `length` gives: one number, or one for each
    length, shortest first.

    >>> from sklearn.gaussian_process import GaussianProcessRegressor
    >>> from stringwise.sklearn import SubsequenceKernel
    >>> process = GaussianProcessRegressor(SubsequenceKernel(range(1, 3)), optimizer=None)
    >>> process.fit(["CCO", "CCCO", "CN"], [1.0, 2.0, 5.0]).predict(["CCO"]).round(3).tolist()
    [1.0]
    """

    def __init__(
        self,
        length: Length = DEFAULT_LENGTH,
        *,
        match_decay: float = DEFAULT_DECAY,
        gap_decay: float = DEFAULT_DECAY,
        weights: float | Sequence[float] = 1.0,
        match_decay_bounds: Bounds = (0.01, 1.0),
        gap_decay_bounds: Bounds = (0.01, 1.0),
        weights_bounds: Bounds = "fixed",
        normalize: bool = True,
        threads: int | None = None,
    ) -> None:
        self.length = length
        self.match_decay = match_decay
        self.gap_decay = gap_decay
        self.weights = weights
        self.match_decay_bounds = match_decay_bounds
        self.gap_decay_bounds = gap_decay_bounds
        self.weights_bounds = weights_bounds
        self.normalize = normalize
        self.threads = threads

    @property
    def hyperparameter_gap_decay(self) -> kernels.Hyperparameter:
        return kernels.Hyperparameter("gap_decay", "numeric", self.gap_decay_bounds)

    @property
    def hyperparameter_match_decay(self) -> kernels.Hyperparameter:
        return kernels.Hyperparameter("match_decay", "numeric", self.match_decay_bounds)

    @property
    def hyperparameter_weights(self) -> kernels.Hyperparameter:
        size = np.size(self.weights)
        return kernels.Hyperparameter("weights", "numeric", self.weights_bounds, size)

    def __call__(
        self, X: Strings, Y: Strings | None = None, eval_gradient: bool = False
    ) -> Floats | tuple[Floats, Floats]:
        """The Gram matrix, and on request its derivatives by the logarithms in `theta`."""
        kernel = self._kernel()
        if not eval_gradient:
            return kernel.gram(samples(X), None if Y is None else samples(Y), threads=self.threads)
        if Y is not None:
            raise ValueError("the gradient can only be evaluated when Y is None")
        found = kernel.gram_gradient(samples(X), threads=self.threads)
        parts: list[Floats] = []
        if not self.hyperparameter_gap_decay.fixed:
            parts.append(found.gap_decay * self.gap_decay)
        if not self.hyperparameter_match_decay.fixed:
            parts.append(found.match_decay * self.match_decay)
        if not self.hyperparameter_weights.fixed:
            each = [found.weights[length] * weight for length, weight in kernel.weights.items()]
            parts += each if np.size(self.weights) > 1 else [np.sum(each, axis=0)]
        return found.value, np.dstack(parts) if parts else np.empty((*found.value.shape, 0))

    def diag(self, X: Strings) -> Floats:
        """K(x, x) for each of `X`."""
        return self._kernel().diagonal(samples(X), threads=self.threads)

    def is_stationary(self) -> bool:
        return False

    def _kernel(self) -> Kernel:
        base = Kernel(self.length).weights
        if np.size(self.weights) not in (1, len(base)):
            raise ValueError(f"there are {np.size(self.weights)} weights for {len(base)} lengths")
        weights = np.multiply(list(base.values()), self.weights).tolist()
        return Kernel(
            dict(zip(base, weights, strict=True)),
            match_decay=self.match_decay,
            gap_decay=self.gap_decay,
            normalize=self.normalize,
        )

    def __repr__(self) -> str:
        weights = ", ".join(f"{weight:.3g}" for weight in np.atleast_1d(self.weights))
        return (
            f"SubsequenceKernel(length={self.length!r}, match_decay={self.match_decay:.3g}, "
            f"gap_decay={self.gap_decay:.3g}, weights=[{weights}])"
        )
