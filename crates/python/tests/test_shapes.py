import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
from stringwise import shapes

RNG = np.random.default_rng(1)
TICK, ZED = np.array([[0, 0], [1, 1], [3, -2]]), np.array([[0, 0], [3, 0], [0, 3], [3, 3]])
DRAWINGS = [[shape + RNG.normal(0, 0.1, shape.shape)] for shape in [TICK, ZED] for _ in range(6)]


def texts(svg):
    return [text.strip() for text in ElementTree.fromstring(svg).itertext()]


def test_a_median_is_near_its_drawings_and_can_be_drawn_after_pickling():
    found = pickle.loads(pickle.dumps(shapes.median(DRAWINGS[:6])))
    assert shapes.distance(found.drawing, [TICK]) < shapes.distance(found.drawing, [ZED]) / 4
    assert found.sod <= shapes.median(DRAWINGS[:6], method="set").sod
    assert "<b>&" in texts(shapes.medians_svg({"<b>&": found}))
    assert len(shapes.dynamic_medians(DRAWINGS[:3])) == 3


def test_a_morph_meets_every_fraction():
    frames = shapes.morph([TICK], [ZED], frames=5)
    whole = shapes.distance([TICK], [ZED])
    assert [frame.alpha for frame in frames] == pytest.approx(np.linspace(0, whole, 5), rel=1e-4)
    assert "25%" in texts(shapes.morph_svg(frames))


def test_the_model_reaches_the_library():
    turned = [ZED @ np.array([[0, 1], [-1, 0]])]
    model = shapes.Model(any_rotation=True, vectors=20)
    assert shapes.distance([ZED], turned, model=model) < 0.1 < shapes.distance([ZED], turned)
    assert model.encode([ZED]).shape == (20, 6)
    exact = shapes.Model.tutorial(1)
    assert exact.decode(exact.encode([[(0, 0), (2, 0)]]))[0][-1].tolist() == [2, 0]
    for options in [{"gap": -1}, {"vectors": 3, "delta": 1.0}, {"vectors": -1}]:
        with pytest.raises(ValueError):
            shapes.Model(**options)


@pytest.mark.parametrize("names", [("tick", "zed"), (10, 2), (("a", 1), "b")])
def test_prototypes_keep_their_labels(names, tmp_path):
    labels = [names[0]] * 6 + [names[1]] * 6
    fitted = shapes.Prototypes(per_class=2, threads=1).fit(DRAWINGS, labels)
    assert pickle.loads(pickle.dumps(fitted)).predict([[TICK], [ZED]]).tolist() == list(names)
    assert fitted.score(DRAWINGS, labels) == 1
    assert str(names[1]) in texts(fitted.to_svg())
    fitted.save(tmp_path / "p.json")
    loaded = shapes.Prototypes.load(tmp_path / "p.json")
    assert loaded.predict([[TICK], [ZED]]).tolist() == [str(name) for name in names]


@pytest.mark.parametrize(
    ("drawing", "message"),
    [
        ([], r"drawings\[1\]: it has no points"),
        ([[(0, np.nan)]], r"drawings\[1\]: .*NaN"),
        ([np.zeros((2, 5))], r"drawings\[1\]\[0\] has shape \[2, 5\]"),
        (TICK, "list of strokes"),
        ([[("a", "b")]], r"drawings\[1\]\[0\]"),
        (None, r"drawings\[1\] is None"),
    ],
)
def test_a_bad_drawing_is_named(drawing, message):
    with pytest.raises(ValueError, match=message):
        shapes.median([[[(1, 1)]], drawing])


def test_misuse_of_prototypes():
    with pytest.raises(ValueError, match="not fitted"):
        shapes.Prototypes().predict(DRAWINGS)
    with pytest.raises(ValueError, match=r"labels\[1\] is nan"):
        shapes.Prototypes().fit(DRAWINGS[:2], [1, np.nan])
    with pytest.raises(ValueError, match="1 labels for 12 drawings"):
        shapes.Prototypes().fit(DRAWINGS, ["a"])
    fitted = shapes.Prototypes().fit(DRAWINGS[:2], ["a", "b"])
    for drawings, labels in [([], []), (DRAWINGS[:2], ["a"])]:
        with pytest.raises(ValueError, match=f"{len(labels)} labels for {len(drawings)} drawings"):
            fitted.score(drawings, labels)
