import json
import pickle
import zipfile

import numpy as np
import pytest

from radarlib.base import InputError
from radarlib.model import Description, Model, default_name, load_model, shipped_names


@pytest.fixture
def model(images, textbook):
    return Model(Description(images=images, settings=textbook), {"actor": np.float32([1, 2])})


def test_a_tracker_is_plain_arrays_and_json(model, tmp_path):
    model.save(tmp_path / "mine.npz")
    with np.load(tmp_path / "mine.npz", allow_pickle=False) as stored:
        assert json.loads(str(stored["json"]))["format"] == 2
    loaded = load_model(tmp_path / "mine.npz")
    assert loaded.description == model.description
    assert loaded.arrays["actor"].tolist() == [1, 2]


def test_the_default_is_the_best_on_validation_data():
    rewards = {name: load_model(name).description.validation_reward for name in shipped_names()}
    assert {"textbook", "tuned", "meta-rl"} <= set(rewards)
    assert rewards[default_name()] == max(rewards.values())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"json": np.array('{"format": 3}')}, "format 3"),
        ({"json": np.array('{"format": 1}')}, "settings"),
        ({"json": np.array("[")}, "Expecting"),
        ({"actor": np.array([np.nan])}, "NaN"),
        ({"actor": np.array([1e30])}, "up to 10000"),
        ({"json": np.array("[" * 100_000)}, "recursion"),
        ({"actor": np.array([{}])}, "allow_pickle"),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(model, tmp_path, change, cause):
    np.savez(tmp_path / "bad.npz", **model.packed() | change)
    with pytest.raises(InputError, match=rf"bad\.npz.*{cause}"):
        load_model(tmp_path / "bad.npz")


def test_a_pickle_and_an_unknown_name_are_refused(model, tmp_path):
    (tmp_path / "old.pkl").write_bytes(pickle.dumps(model))
    with pytest.raises(InputError, match="not a usable tracker"):
        load_model(tmp_path / "old.pkl")
    with pytest.raises(InputError, match=r"tunde: neither a file nor one of .*tuned"):
        load_model("tunde")


def test_an_array_that_claims_terabytes_is_refused(model, tmp_path):
    model.save(tmp_path / "big.npz")
    header = {"descr": "<f4", "fortran_order": False, "shape": (10**12,)}
    with zipfile.ZipFile(tmp_path / "big.npz", "a") as archive, archive.open("x.npy", "w") as file:
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(InputError, match=r"big\.npz: not a usable tracker"):
        load_model(tmp_path / "big.npz")


def test_reliability_with_images_is_refused(model, tmp_path):
    reliability = load_model("learned").description.reliability
    spoilt = Model(
        model.description.model_copy(update={"reliability": reliability}),
        {name: np.zeros(shape) for name, shape in reliability.shapes.items()},
    )
    spoilt.save(tmp_path / "bad.npz")
    with pytest.raises(InputError, match="reliability needs the neural detector"):
        load_model(tmp_path / "bad.npz")
