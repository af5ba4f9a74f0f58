"""What counts as a string or a collection, and what comes back."""

import collections
import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
import stringwise as sw

COPIES = ["abcx", "abzd", "ybcd"]
ON_COLLECTIONS = [sw.cdist, sw.gram, sw.median, sw.consensus, sw.lower_bound, sw.Kernel().prepare]


@pytest.mark.parametrize(
    "convert",
    [
        str,
        lambda text: text.replace("b", "\0").replace("c", "🦉"),
        lambda text: text.replace("b", "\udc80"),
        lambda text: text.encode().replace(b"b", b"\xff"),
        list,
        tuple,
        lambda text: [symbol * 2 for symbol in text],
        lambda text: [(ord(symbol), None) for symbol in text],
        lambda text: np.array([ord(symbol) for symbol in text], np.int16),
        lambda text: np.array([symbol * ord(symbol) for symbol in text]),
    ],
)
def test_a_result_has_the_type_of_its_input(convert):
    copies, expected = [convert(copy) for copy in COPIES], convert("abcd")
    results = [
        sw.median(copies).value,
        sw.medians([copies])[0].value,
        sw.consensus(copies).value,
        sw.k_medians(copies, 1).medians[0],
        sw.weighted_mean(copies[0], expected, fraction=1).value,
        sw.apply_editops(sw.editops(copies[0], expected), copies[0], expected),
    ]
    for result in results:
        assert type(result) is type(expected)
        assert list(result) == list(expected)
    assert sw.distance(copies[0], copies[1]) == 2
    assert sw.ssk(copies[0], expected) == pytest.approx(sw.ssk("abcx", "abcd"))


@pytest.mark.parametrize(
    "collect",
    [
        tuple,
        iter,
        collections.deque,
        np.array,
        lambda items: np.array(items, object),
        lambda items: pd.Series(items, index=[7, 3, 5]),
        lambda items: pd.Series(items, dtype="category"),
        lambda items: np.array([[ord(symbol) for symbol in item] for item in items]),
    ],
)
def test_any_iterable_is_a_collection(collect):
    assert sw.cdist(collect(COPIES)).tolist() == [[0, 2, 2], [2, 0, 2], [2, 2, 0]]
    assert sw.median(collect(COPIES), weights=pd.Series([1, 1, 1], index=[7, 3, 5])).sod == 3


def test_tokens_are_compared_by_equality():
    assert hash(-1) == hash(-2)
    for repeats in [1, 100]:
        assert sw.distance([-1] * repeats, [-2] * repeats) == repeats
        assert sw.distance([1, 2.0, np.int64(3)] * repeats, [True, 2, 3.0] * repeats) == 0
    assert sw.distance("ab", ["a", np.str_("b")]) == 0
    assert sw.distance("a", [ord("a")]) == 1


def test_tokens_that_differ_anywhere_are_told_apart():
    words = ["\0" * at + "b" + "\0" * (size - at - 1) for size in range(20) for at in range(size)]
    tokens = [*words, *("\0" * size for size in range(20)), 0, 1, -1, 2**63 - 1]
    for extra in [[], [2**64]]:
        strings = [[token] for token in tokens + extra]
        copies = pickle.loads(pickle.dumps(strings))
        assert (sw.cdist(strings, copies) == 1 - np.eye(len(strings))).all()


def test_the_order_of_sortable_tokens_does_not_matter():
    strings = [["one", "two"], ["six", "ten"], ["a", "four"]]
    found = {tuple(sw.median(order).value) for order in itertools.permutations(strings)}
    assert len(found) == 1


def test_tokens_need_not_be_sortable():
    assert sw.median([[1, "two", None], [1, "two"], [1, None], ["two", None]]).sod == 3


@pytest.mark.parametrize("call", ON_COLLECTIONS)
@pytest.mark.parametrize("missing", [None, float("nan"), np.nan, pd.NA])
def test_a_missing_string_is_named_by_position(call, missing):
    with pytest.raises(sw.MissingStringError, match=r"\[1\] is"):
        call(["a", missing])
    with pytest.raises(ValueError, match=r"\[2\] is"):
        call(pd.Series(["a", "b", missing]))


@pytest.mark.parametrize("call", [*ON_COLLECTIONS, sw.medians, sw.consensuses])
@pytest.mark.parametrize(
    "wrong", ["abc", b"abc", 3, pd.DataFrame({"text": ["a"]}), np.array([["a"], ["b"]]), [3]]
)
def test_what_only_looks_like_a_collection_is_refused(call, wrong):
    with pytest.raises(TypeError):
        call(wrong)


def test_pairs_of_a_name_and_a_group_are_not_groups():
    frame = pd.DataFrame({"group": ["a", "a"], "string": ["cat", "cut"]})
    with pytest.raises(TypeError, match=r"agg\(list\)"):
        sw.medians(frame.groupby("group")["string"])
    with pytest.raises(TypeError, match="values"):
        sw.medians({"a": ["cat", "cut"]}.items())


def test_the_keys_of_a_mapping_are_not_taken_for_its_strings():
    with pytest.raises(TypeError, match=r"not dict; use \.values\(\) or \.keys\(\)"):
        sw.median({"read1": "ACGT", "read2": "ACGT"})


def test_errors_name_the_place():
    with pytest.raises(TypeError, match=r"groups\[1\] must be a collection, not str"):
        sw.medians([["a"], "bc"])
    with pytest.raises(ValueError, match=r"groups\[1\]\[0\] is None"):
        sw.consensuses([["a"], [None]])
    with pytest.raises(TypeError, match=r"b\[1\] cannot be a token"):
        sw.distance([1], [1, []])
    with pytest.raises(ValueError, match=r"a\[0\] is NaN"):
        sw.distance([np.nan], [1])
    with pytest.raises(TypeError, match="bytes compare only with bytes"):
        sw.distance("a", b"a")
    for unordered in [{"a"}, {"a": 1}]:
        with pytest.raises(TypeError, match="a must be a str, bytes or a flat sequence"):
            sw.distance(unordered, "a")


def test_an_error_in_a_generator_gets_through():
    with pytest.raises(ZeroDivisionError):
        sw.cdist(str(1 / n) for n in (1, 0))


def test_options_are_keyword_only():
    with pytest.raises(TypeError):
        sw.distance("a", "b", sw.Costs())
    with pytest.raises(TypeError):
        sw.median(["a"], [1])
