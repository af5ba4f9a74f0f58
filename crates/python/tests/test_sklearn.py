import pickle

import numpy as np
import pandas as pd
import pytest
import stringwise as sw
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import KernelPCA
from sklearn.exceptions import NotFittedError
from sklearn.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, WhiteKernel
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils import estimator_checks
from stringwise.sklearn import (
    FeatureTransformer,
    GramTransformer,
    KMedians,
    NearestMedian,
    SubsequenceKernel,
)

ESTIMATORS = [
    GramTransformer({2: 1, 3: 0.5}),
    FeatureTransformer(),
    FeatureTransformer(n_components=5),
    KMedians(3, costs=sw.Costs(2, 2, 3)),
    NearestMedian(2),
]


def apply(estimator, strings):
    return (getattr(estimator, "predict", None) or estimator.transform)(strings)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_conventions(estimator, labelled):
    strings, labels = labelled
    for check in [
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
        estimator_checks.check_do_not_raise_errors_in_init_or_set_params,
        estimator_checks.check_mixin_order,
    ]:
        check(type(estimator).__name__, estimator)
    with pytest.raises(NotFittedError):
        apply(estimator, strings)
    with pytest.raises(TypeError):
        clone(estimator).fit("abc", [0, 1, 0])
    with pytest.raises(ValueError, match=r"X\[1\] is None"):
        clone(estimator).fit(["abc", None], [0, 1])
    fitted = clone(estimator).fit(strings, labels)
    assert fitted.get_params() == estimator.get_params()
    expected = apply(fitted, strings)
    assert_allclose(apply(pickle.loads(pickle.dumps(fitted)), strings), expected)
    for column in [pd.DataFrame({"text": strings}), np.array(strings)[:, None]]:
        assert_allclose(apply(fitted, column), expected)
    if hasattr(fitted, "transform"):
        assert_allclose(fitted.fit_transform(strings), fitted.transform(strings))
        assert len(fitted.get_feature_names_out()) == fitted.transform(strings[:1]).shape[1]


@pytest.mark.parametrize("estimator", [each for each in ESTIMATORS if hasattr(each, "transform")])
def test_fit_transform_keeps_every_row(estimator, labelled):
    strings, _ = labelled
    expected = clone(estimator).fit_transform(strings)
    assert_allclose(clone(estimator).fit_transform(iter(strings)), expected)
    frame = pd.DataFrame({"text": strings}, index=range(100, 100 + len(strings)))
    found = clone(estimator).set_output(transform="pandas").fit_transform(frame)
    assert found.index.equals(frame.index)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_bytes_are_not_compared_with_text(estimator, labelled):
    strings, labels = labelled
    encoded = [string.encode() for string in strings]
    for train, test in [(strings, encoded), (encoded, strings)]:
        with pytest.raises(TypeError, match="bytes compare only with bytes"):
            apply(clone(estimator).fit(train, labels), test)


def test_a_grid_search_tunes_the_kernel(labelled):
    pipeline = make_pipeline(GramTransformer(), SVC(kernel="precomputed", C=100))
    search = GridSearchCV(pipeline, {"gramtransformer__length": [100, 5]}, cv=3).fit(*labelled)
    assert (search.best_params_, search.best_score_) == ({"gramtransformer__length": 5}, 1)


def test_other_precomputed_estimators(labelled):
    strings, labels = labelled
    ridge = make_pipeline(GramTransformer(5), KernelRidge(1e-3, kernel="precomputed"))
    assert ridge.fit(strings[::2], labels[::2]).score(strings[1::2], labels[1::2]) > 0.8
    pca = make_pipeline(GramTransformer(5), KernelPCA(2, kernel="precomputed"))
    assert_allclose(pca.fit_transform(strings), pca.transform(strings), atol=1e-9)


@pytest.mark.parametrize("components", [None, 100])
@pytest.mark.parametrize("convert", [str, str.split])
def test_products_of_features_are_the_kernel(components, convert):
    train = [convert(x) for x in ["a cat sat down", "a cat sat down", "the cat lay down"]]
    test = [convert(x) for x in ["one cat sat", "zebra crossing", ""]]
    features = FeatureTransformer(range(1, 3), n_components=components).fit(train)
    products = features.transform(test) @ features.transform(train).T
    assert_allclose(products, sw.gram(test, train, length=range(1, 3)), atol=1e-9)


def test_unseen_symbols_take_no_room_in_exact_features():
    train = ["abcabc", "cabbac"]
    # Its own subsequences of five symbols are too many to list.
    test = ["abca" + "".join(map(chr, range(0x4E00, 0x4E00 + 500))) + "abcab"]
    features = FeatureTransformer(5).fit(train)
    products = features.transform(test) @ features.transform(train).T
    assert products[0, 0] > 0
    assert_allclose(products, sw.gram(test, train, length=5), rtol=1e-12)


def test_features_in_a_column_transformer(labelled):
    strings, labels = labelled
    columns = make_column_transformer((FeatureTransformer(4), ["text"]))
    frame = pd.DataFrame({"text": strings})
    assert cross_val_score(make_pipeline(columns, RidgeClassifier()), frame, labels).min() == 1


@pytest.mark.parametrize("weights", [2.0, [1.0, 0.5, 3.0]])
@pytest.mark.parametrize("normalize", [False, True])
def test_the_gaussian_process_gradient_matches_differences(weights, normalize):
    strings = ["CCO", "CC(=O)O", "c1ccccc1", ""]
    kernel = SubsequenceKernel(
        range(1, 4), gap_decay=0.7, weights=weights, weights_bounds=(0.1, 9), normalize=normalize
    )
    value, gradient = kernel(strings, eval_gradient=True)
    assert gradient.shape == (4, 4, 2 + np.size(weights))
    for index, step in enumerate(np.eye(kernel.n_dims) * 1e-7):
        moved = kernel.clone_with_theta(kernel.theta + step)(strings)
        assert_allclose(gradient[..., index], (moved - value) / 1e-7, rtol=1e-4, atol=1e-5)
    assert_allclose(kernel.diag(strings), value.diagonal())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_gaussian_processes_fit(labelled):
    strings, labels = labelled
    kernel = ConstantKernel() * SubsequenceKernel(4) + WhiteKernel(0.1)
    process = GaussianProcessRegressor(kernel).fit(strings, labels)
    assert process.log_marginal_likelihood_value_ > process.log_marginal_likelihood(kernel.theta)
    assert process.predict(strings, return_std=True)[0].round().tolist() == labels
    fixed = SubsequenceKernel(5, gap_decay_bounds="fixed", match_decay_bounds="fixed")
    assert fixed(strings, eval_gradient=True)[1].shape == (27, 27, 0)
    classifier = GaussianProcessClassifier(fixed).fit(strings[:18], labels[:18])
    assert classifier.score(strings[:18], labels[:18]) == 1


def test_k_medians(labelled):
    strings, _ = labelled
    model = KMedians(3, costs=sw.Costs(1, 2, 2)).fit(strings)
    assert model.labels_.tolist() == model.predict(strings).tolist()
    assert model.transform(strings).min(axis=1).sum() == model.inertia_ == -model.score(strings)


def test_nearest_median(labelled):
    strings, labels = labelled
    assert cross_val_score(NearestMedian(), strings, labels, cv=3).min() == 1
    weighted = NearestMedian().fit(["a", "b", "c"], ["x", "x", "y"], sample_weight=[1, 5, 0])
    assert weighted.medians_ == ["b"]
