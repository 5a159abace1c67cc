"""What makes a kept run stale, on a toy package."""

import pytest

from radarlib.pipeline import digest

MAIN = """
from radarlib import parts
from radarlib.parts import Box as Crate

def run(x: int) -> int:
    'Doubles.'
    from radarlib.parts import late
    return parts.double(x) + Crate().size + late()
"""
PARTS = """
'Parts.'
import os
from math import floor as rounded
os.environ.setdefault('A', '1')
FACTOR, SIZE = 2, 3  # a comment
SPARE = 4

def double(x):
    return rounded(FACTOR * x)

def late():
    return 5

def unused():
    return 6

class Box:
    def __init__(self):
        self.side = 7

    @property
    def size(self):
        return self.inner()

    def inner(self):
        return 8

    def idle(self):
        return 9
"""


@pytest.fixture
def digest_after(tmp_path, monkeypatch):
    def measure(old="", new=""):
        assert old in MAIN + PARTS
        for name, text in {"main": MAIN, "parts": PARTS}.items():
            (tmp_path / f"radarlib/{name}.py").write_text(text.replace(old, new))
        forget()
        return digest.code_digest("radarlib.main.run")

    def forget():
        digest._module.cache_clear()
        digest.code_digest.cache_clear()

    (tmp_path / "radarlib").mkdir()
    monkeypatch.setattr(digest, "ROOT", tmp_path)
    yield measure
    forget()


@pytest.mark.parametrize(
    "edit",
    [
        ("Doubles.", "Twice."),
        ("Parts.", "Pieces."),
        ("a comment", "another"),
        ("x: int", "x: float"),
        ("SPARE = 4", "SPARE = 0"),
        ("return 6", "return 0"),
        ("return 9", "return 0"),
        ("import os", "import os, sys"),
    ],
)
def test_a_run_survives_edits_to_prose_and_to_unused_code(digest_after, edit):
    assert digest_after(*edit) == digest_after()


@pytest.mark.parametrize(
    "edit",
    [
        ("= 2, 3", "= 1, 3"),
        ("floor as", "ceil as"),
        ("'1'", "'0'"),
        ("return 5", "return 0"),
        ("side = 7", "side = 0"),
        ("return 8", "return 0"),
    ],
)
def test_a_run_does_not_survive_edits_to_code_that_it_reaches(digest_after, edit):
    assert digest_after(*edit) != digest_after()


@pytest.mark.parametrize("library", ["tensorflow-cpu", "tensorflow", "scipy", "numpy", "numba"])
def test_a_run_does_not_survive_a_new_library(digest_after, monkeypatch, library):
    before, version = digest_after(), digest.version
    monkeypatch.setattr(digest, "version", lambda name: "99" if name == library else version(name))
    assert digest_after() != before


def test_a_run_does_not_survive_a_switch_of_onednn(digest_after, monkeypatch):
    monkeypatch.delenv("TF_ENABLE_ONEDNN_OPTS", raising=False)
    before = digest_after()
    monkeypatch.setenv("TF_ENABLE_ONEDNN_OPTS", "0")
    assert digest_after() != before
