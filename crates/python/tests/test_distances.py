import pickle
import random

import numpy as np
import pytest
import stringwise as sw

OCR = sw.Costs(2, 2, 3, deletions={".": 0.5}, substitutions={("5", "S"): 0.25, ("0", "O"): 0.25})


def textbook(a, b, costs):
    row = [0]
    for y in b:
        row.append(row[-1] + costs.insertions.get(y, costs.insert))
    for x in a:
        delete = costs.deletions.get(x, costs.delete)
        above, row = row, [row[0] + delete]
        for j, y in enumerate(b):
            replace = 0 if x == y else costs.substitutions.get((x, y), costs.substitute)
            insert = costs.insertions.get(y, costs.insert)
            row.append(min(above[j] + replace, above[j + 1] + delete, row[j] + insert))
    return row[-1]


@pytest.mark.parametrize("costs", [None, sw.Costs(1, 2, 2.5), OCR])
def test_every_call_agrees_with_the_textbook(costs):
    rng = random.Random(1)
    strings = ["".join(rng.choices("5S0O.é", k=length)) for length in (0, 1, 7, 8, 65, 520)]
    expected = [[textbook(a, b, costs or sw.Costs()) for b in strings] for a in strings]
    assert sw.cdist(strings, costs=costs).tolist() == expected
    assert sw.cdist(strings[:2], strings, costs=costs).tolist() == expected[:2]
    for a, row in zip(strings, expected, strict=True):
        for b, distance in zip(strings, row, strict=True):
            assert sw.distance(a, b, costs=costs) == distance
            assert sw.distance(list(a), b, costs=costs) == distance
            assert sw.distance(list(a), list(b), costs=costs) == distance
            assert sw.distance(a.encode("latin-1"), b.encode("latin-1"), costs=costs) == distance
            assert sw.prefix_distances(a, b, costs=costs)[-1, -1] == distance
            assert sw.apply_editops(sw.editops(a, b, costs=costs), a, b) == b


@pytest.mark.parametrize("repeats", [1, 128, 129, 4000])
def test_unit_distances_are_ints_with_an_inclusive_cutoff(repeats):
    a, b = "abc" * repeats, "abd" * repeats
    assert type(sw.distance(a, b)) is int
    assert sw.distance(a, b, cutoff=repeats) == repeats
    assert sw.distance(a, b, cutoff=repeats - 0.5) is None
    for cutoff in [-1, float("nan")]:
        with pytest.raises(ValueError, match="cutoff"):
            sw.distance(a, b, cutoff=cutoff)


@pytest.mark.parametrize("shape", [(1, 1), (3, 2), (6, 6), (6, 7), (1, 2500), (2500, 1)])
@pytest.mark.parametrize("letters", ["abc", "abé中"])
def test_small_and_thin_matrices_agree_with_the_textbook(shape, letters):
    rng, unit = random.Random(2), sw.Costs()
    xs, ys = (["".join(rng.choices(letters, k=rng.randrange(9))) for _ in range(n)] for n in shape)
    expected = np.array([[textbook(x, y, unit) for y in ys] for x in xs])
    assert np.array_equal(sw.cdist(xs, ys), expected)
    assert np.array_equal(sw.cdist(xs, ys, cutoff=3), np.where(expected > 3, np.inf, expected))
    reports = []
    sw.cdist(xs, ys, progress=lambda done, total: reports.append((done, total)))
    assert reports[-1] == (expected.size, expected.size)


def test_matrix_types_and_shapes():
    assert sw.cdist(["a"]).dtype == np.int32
    assert sw.cdist([], ["p", "qr", ""]).shape == (0, 3)
    assert sw.cdist(["a"], []).shape == (1, 0)
    assert sw.cdist(["a"], ["b", "bcd"], cutoff=2).tolist() == [[1, np.inf]]


def test_a_matrix_goes_into_a_memory_map(tmp_path):
    out = np.lib.format.open_memmap(tmp_path / "d.npy", "w+", np.int32, (2, 2))
    assert sw.cdist(["a", "abc"], out=out) is out
    assert out.tolist() == [[0, 2], [2, 0]]
    for unfit in [np.empty((2, 3)), np.empty((2, 2), order="F"), np.empty((2, 2), np.int32), []]:
        with pytest.raises(ValueError, match=r"float64 array of shape \(2, 2\)"):
            sw.cdist(["a", "abc"], costs=OCR, out=unfit)


def test_limits():
    with pytest.raises(sw.LimitError, match="memory map"):
        sw.cdist(["a"] * 100_000)
    with pytest.raises(sw.LimitError):
        sw.prefix_distances("a" * 100_000, "b" * 100_000)
    with pytest.raises(sw.LimitError):
        sw.mean_path("a" * 20_000, "b" * 20_000)


def test_all_scripts_are_lazy_and_resume_from_a_pickle():
    scripts = sw.all_editops("a" * 100, "b" * 50)
    assert next(scripts) == sw.editops("a" * 100, "b" * 50)
    assert next(pickle.loads(pickle.dumps(scripts))) == next(scripts)


def test_bad_scripts():
    for edit, message in [(("swap", 0, 0), "swap"), (("delete", 5, 0), "past the end")]:
        with pytest.raises(ValueError, match=message):
            sw.apply_editops([edit], "a", "b")


def test_an_alignment_shows_tokens():
    assert sw.alignment(["the", 1], ["the", 2]).split() == ["the", "1", "|", "*", "the", "2"]


@pytest.mark.parametrize("key", [97, b"a", "a"])
def test_costs_name_a_byte_in_any_way(key):
    assert sw.distance(b"ab", b"b", costs=sw.Costs(deletions={key: 0.25})) == 0.25


def test_costs_that_could_never_apply_are_refused():
    costs = sw.Costs(substitutions={("rn", "m"): 0.25})
    assert sw.distance(["rn"], ["m"], costs=costs) == 0.25
    with pytest.raises(ValueError, match="'rn', which is not one character"):
        sw.distance("rn", "m", costs=costs)
    with pytest.raises(ValueError, match="'rn', which is not one byte"):
        sw.distance(b"rn", b"m", costs=costs)


def test_bad_costs():
    for cost in [-1, float("nan"), float("inf")]:
        with pytest.raises(ValueError, match=r"\('x', 1\)"):
            sw.Costs(insertions={("x", 1): cost})
    with pytest.raises(TypeError, match="tuple"):
        sw.Costs(substitutions={"0O": 1})
    with pytest.raises(TypeError):
        sw.Costs(insert="1")
    with pytest.raises(TypeError, match=r"stringwise\.Costs"):
        sw.distance("a", "b", costs=(1, 1, 2))


def test_checks_name_tokens_and_the_closure_repairs():
    costs = sw.Costs(deletions={"word": 9})
    with pytest.raises(ValueError, match="'word'"):
        costs.check_triangle()
    with pytest.raises(ValueError, match="'word'"):
        costs.check_symmetry()
    costs.closure().check_triangle()
    assert sw.distance(["word"], [], costs=costs.closure()) == 2


def test_costs_are_stored(tmp_path):
    path = tmp_path / "costs.json"
    OCR.save(path)
    assert sw.Costs.load(path) == OCR
    with pytest.raises(TypeError, match="pickle"):
        sw.Costs(insertions={1: 2}).save(path)
    assert sw.Costs.load(path) == OCR
    assert list(tmp_path.iterdir()) == [path]
    path.write_text('{"version": 99}')
    with pytest.raises(ValueError, match="version 99"):
        sw.Costs.load(path)


@pytest.mark.parametrize("letters", ["abc ", "аб é", "中文😀a", [0, 1, 2**40, "a", "word" * 5]])
def test_cutoffs_agree_with_the_textbook(letters):
    rng = random.Random(2)
    join = "".join if isinstance(letters, str) else list
    source = rng.choices(letters, k=70)

    def edited(edits):
        copy = list(source)
        for _ in range(edits):
            at = rng.randrange(len(copy))
            copy[at : at + rng.randrange(2)] = rng.choices(letters, k=rng.randrange(2))
        return join(copy)

    strings = [edited(edits) for edits in (0, 1, 2, 4, 9, 30, 200) * 4]
    exact = np.array([[textbook(a, b, sw.Costs()) for b in strings] for a in strings[:2]])
    for cutoff in (0, 1, 3, 8, 20, 70):
        expected = np.where(exact > cutoff, np.inf, exact)
        assert (sw.cdist(strings[:2], strings, cutoff=cutoff) == expected).all()
        found = [sw.distance(strings[1], b, cutoff=cutoff) for b in strings]
        assert found == [None if value > cutoff else value for value in exact[1]]


def test_tokens_that_both_lists_share_are_still_checked():
    nan = float("nan")
    with pytest.raises(ValueError, match="NaN"):
        sw.distance([nan, 1], [nan, 2])
    assert [sw.distance([1] * m, [1] * n) for m, n in [(3, 5), (5, 3), (4, 4)]] == [2, 2, 0]
