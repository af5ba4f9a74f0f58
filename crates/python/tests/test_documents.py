"""Runs the examples in docstrings, in the manual and in examples/."""

import doctest
import importlib
import pkgutil
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import stringwise as sw

ROOT = Path(__file__).parents[3]
MODULES = ["stringwise"] + [m.name for m in pkgutil.walk_packages(sw.__path__, "stringwise.")]
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in PAGES if "```python" in page.read_text("utf-8")]


@pytest.mark.parametrize("name", MODULES)
def test_docstrings(name):
    assert doctest.testmod(importlib.import_module(name), extraglobs={"sw": sw}).failed == 0


@pytest.mark.parametrize(("function", "examples"), [(sw.distance, 3), (sw.editops, 1)])
def test_the_native_docstrings_are_found(function, examples):
    (found,) = doctest.DocTestFinder().find(function, globs={"sw": sw})
    assert doctest.DocTestRunner().run(found) == (0, examples)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_pages(page, tmp_path, monkeypatch):
    """A page's blocks share their names. Those with prompts must print what they show."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in PYTHON_BLOCK.findall(page.read_text("utf-8")):
        if not block.startswith(">>>"):
            exec(compile(block, page.name, "exec"), names)
            continue
        session = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
        runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
        assert runner.run(session, clear_globs=False).failed == 0
        names = session.globs


@pytest.mark.parametrize(
    ("script", "data", "expected"),
    [
        ("classify_news.py", ["headlines.tsv"], "accuracy on"),
        ("predict_molecules.py", ["molecules.tsv"], "root mean square error"),
        ("consensus_frame.py", ["reads.tsv", "reads.truth.tsv"], "exactly right"),
    ],
)
def test_scripts(script, data, expected):
    paths = [ROOT / "examples" / name for name in [script, *data]]
    done = subprocess.run([sys.executable, *paths], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert expected in done.stdout


def test_the_stub_matches_the_module():
    stub = (Path(sw.__file__).parent / "_native.pyi").read_text("utf-8")
    declared = set(re.findall(r"^(?:def |class )?([A-Za-z]\w*)[:(]", stub, re.MULTILINE))
    assert declared == {name for name in dir(sw._native) if not name.startswith("_")}
