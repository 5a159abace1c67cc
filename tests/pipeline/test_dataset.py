import numpy as np
import pandas as pd
import pytest

from radarlib.base import InputError
from radarlib.evaluation.metrics import summarise
from radarlib.evaluation.sequences import Sequences
from radarlib.evaluation.tables import summary, totals
from radarlib.files.folder import write_recording
from radarlib.pipeline.dataset import RecordedRoom, detect_room, plan_rooms
from radarlib.pipeline.params import merge


@pytest.fixture(scope="module")
def room(params):
    small = {"dataset": {"recordings": 1, "frames": 30, "max_people": 2}}
    return plan_rooms(merge(params, small))["train"][0]


def own_plan(params, folder, sizes):
    for name, size in sizes.items():
        (folder / name).mkdir()
        for index in range(size):
            (folder / name / str(index)).mkdir()
    return plan_rooms(merge(params, {"dataset": {"source": str(folder)}}))


def test_no_simulated_room_is_in_two_splits(params):
    numbers = [room.number for rooms in plan_rooms(params).values() for room in rooms]
    assert len(set(numbers)) == len(numbers)


def test_own_data_keeps_test_rooms_apart_and_holds_out_validation_recordings(params, tmp_path):
    plan = own_plan(params, tmp_path, {"a": 8, "b": 1, "c": 3, "y": 2, "z": 2, ".git": 1})
    folders = {split: [f for room in rooms for f in room.folders] for split, rooms in plan.items()}
    assert [f.parent.name for f in folders["test"]] == list("yyzz")
    assert [f.parent.name for f in folders["validation"]] == list("aac")
    assert len(set(folders["train"] + folders["validation"] + folders["test"])) == 16


@pytest.mark.parametrize("sizes", [{}, {"a": 4}, {"a": 4, "b": 0}, {"a": 1, "b": 4}])
def test_too_little_own_data_is_refused(params, tmp_path, sizes):
    with pytest.raises(InputError, match="needs ROOM/RECORDING folders"):
        own_plan(params, tmp_path, sizes)


def test_recordings_on_disk_give_the_same_scenes_as_simulated_ones(room, images, tmp_path):
    folders = tuple(tmp_path / name for name in "abc")
    for recording, folder in zip(room.recordings(), folders, strict=True):
        write_recording(recording, folder)
    simulated = detect_room(room, images)
    read = detect_room(RecordedRoom(number=room.number, folders=folders), images)
    assert simulated["points"].tobytes() == read["points"].tobytes()
    np.testing.assert_allclose(read["truth"], simulated["truth"], atol=1e-3)


def test_totals_add_up_to_the_summary_of_all_frames(room, images, textbook):
    sequences = Sequences.from_arrays(detect_room(room, images))
    scores = sequences.score(sequences.track(textbook))
    table = summary(totals(sequences, scores), ["room"])
    pd.testing.assert_frame_equal(table, pd.DataFrame([{"room": 0} | summarise(scores)]))
