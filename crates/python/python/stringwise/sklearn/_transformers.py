"""From strings to kernel values or features."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from .._arguments import Floats, Strings, count
from .._kernel import Kernel, Length
from .._native import DEFAULT_DECAY, DEFAULT_LENGTH
from ._base import RandomState, StringEstimator, samples, training_samples


class _KernelTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, StringEstimator):
    def __init__(
        self,
        length: Length = DEFAULT_LENGTH,
        decay: float = DEFAULT_DECAY,
        *,
        normalize: bool = True,
        algorithm: str = "auto",
        match_decay: float | None = None,
        gap_decay: float | None = None,
        max_gaps: int | None = None,
        threads: int | None = None,
    ) -> None:
        self.length = length
        self.decay = decay
        self.normalize = normalize
        self.algorithm = algorithm
        self.match_decay = match_decay
        self.gap_decay = gap_decay
        self.max_gaps = max_gaps
        self.threads = threads

    def _kernel(self) -> Kernel:
        return Kernel(
            self.length,
            self.decay,
            normalize=self.normalize,
            algorithm=self.algorithm,
            match_decay=self.match_decay,
            gap_decay=self.gap_decay,
            max_gaps=self.max_gaps,
        )


class GramTransformer(_KernelTransformer):
    """Turns strings into their kernel values against the training strings.

    Put it before an estimator with `kernel="precomputed"`, such as `SVC`, `KernelRidge` or
    `KernelPCA`. The parameters are those of `stringwise.Kernel`. After `fit`, `reference_` holds
    the prepared training strings.
    """

    def fit(self, X: Strings, y: object = None) -> Self:
        """Prepares the training strings."""
        self.reference_ = self._kernel().prepare(training_samples(X), threads=self.threads)
        self._n_features_out = len(self.reference_)
        return self

    def transform(self, X: Strings) -> Floats:
        """A row for each of `X` and a column for each training string."""
        check_is_fitted(self)
        return self.reference_.gram(samples(X), threads=self.threads)

    def fit_transform(self, X: Strings, y: object = None) -> Floats:
        """Fits, and gives the training set's Gram matrix: exactly symmetric, in half the work."""
        strings = samples(X)
        return self.fit(strings).reference_.kernel.gram(strings, threads=self.threads)


class FeatureTransformer(_KernelTransformer):
    """Turns strings into features whose products are the kernel, for linear models.

    With `n_components=None` the features are exact: a column for each of `subsequences_`, those of
    the training strings. With a number they are Nyström's approximation from that many sampled
    training strings, which suits large alphabets and long subsequences. The other parameters are
    those of `stringwise.Kernel`.

    >>> from stringwise.sklearn import FeatureTransformer
    >>> FeatureTransformer(length=2).fit(["cat", "car"]).get_feature_names_out().tolist()
    ['ar', 'at', 'ca', 'cr', 'ct']
    """

    def __init__(
        self,
        length: Length = DEFAULT_LENGTH,
        decay: float = DEFAULT_DECAY,
        *,
        n_components: int | None = None,
        normalize: bool = True,
        algorithm: str = "auto",
        match_decay: float | None = None,
        gap_decay: float | None = None,
        max_gaps: int | None = None,
        random_state: RandomState = 0,
        threads: int | None = None,
    ) -> None:
        super().__init__(
            length,
            decay,
            normalize=normalize,
            algorithm=algorithm,
            match_decay=match_decay,
            gap_decay=gap_decay,
            max_gaps=max_gaps,
            threads=threads,
        )
        self.n_components = n_components
        self.random_state = random_state

    def fit(self, X: Strings, y: object = None) -> Self:
        """Chooses the columns."""
        self._fit(training_samples(X))
        return self

    def fit_transform(self, X: Strings, y: object = None) -> Floats:
        """Fits, and gives the features of the training strings."""
        strings = training_samples(X)
        features = self._fit(strings)
        return self._projected(strings) if features is None else features

    def transform(self, X: Strings) -> Floats:
        """A row of features for each of `X`."""
        check_is_fitted(self)
        strings = samples(X)
        if self.subsequences_ is None:
            return self._projected(strings)
        return self.kernel_.features_for(strings, self.subsequences_, threads=self.threads)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        """The subsequences as text, or numbered names for Nyström's components."""
        check_is_fitted(self)
        if self.subsequences_ is None:
            return np.asarray(super().get_feature_names_out())
        names = (x if isinstance(x, str) else " ".join(map(str, x)) for x in self.subsequences_)
        return np.fromiter(names, object)

    def _projected(self, strings: list[Any]) -> Floats:
        """Nyström's features as an array. `set_output` would give `transform`'s a new index."""
        return self.reference_.gram(strings, threads=self.threads) @ self.projection_

    def _fit(self, strings: list[Any]) -> Floats | None:
        """The exact features, which fitting finds anyway, or None for Nyström's."""
        kernel = self._kernel()
        features, subsequences = None, None
        if self.n_components is None:
            matrix, names = kernel.features(strings, threads=self.threads)
            used = np.flatnonzero(matrix.any(axis=0)).tolist()
            if isinstance(strings[0], str | bytes):
                used.sort(key=lambda column: (len(names[column]), names[column]))
            features, subsequences = matrix[:, used], [names[column] for column in used]
            self._n_features_out = len(used)
        else:
            self._fit_nystroem(kernel, strings, count("n_components", self.n_components))
        self.kernel_, self.subsequences_ = kernel, subsequences
        return features

    def _fit_nystroem(self, kernel: Kernel, strings: list[Any], components: int) -> None:
        if components == 0:
            raise ValueError("n_components must be at least 1, or None for exact features")
        chosen = check_random_state(self.random_state).permutation(len(strings))[:components]
        landmarks = [strings[position] for position in chosen]
        values, vectors = np.linalg.eigh(kernel.gram(landmarks, threads=self.threads))
        # Equal landmarks leave eigenvalues that are only rounding noise.
        kept = values > values[-1] * len(values) * np.finfo(float).eps
        self.projection_: Floats = (vectors[:, kept] / np.sqrt(values[kept])) @ vectors[:, kept].T
        self.reference_ = kernel.prepare(landmarks, threads=self.threads)
        self._n_features_out = len(landmarks)
