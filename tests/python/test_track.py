import json
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from helpers import SAMPLES

from raddle import track
from raddle._installation import PROGRAM

EVENTS = list(track.simulate(5, seed=2))


def hit_lists(found):
    return [found.hits_of(number).tolist() for number in range(len(found.velo_tracks))]


def expect_as_the_command(results, arguments, folder):
    subprocess.run([PROGRAM, "track", *arguments, "-o", folder / "out.jsonl"], check=True, capture_output=True)
    lines = (folder / "out.jsonl").read_text().splitlines()
    for found, expected in zip(results, map(json.loads, lines), strict=True):
        assert found.event.name == expected["event"]
        assert hit_lists(found) == [it["hits"] for it in expected["velo_tracks"]] != []
        np.testing.assert_allclose(found.ut_tracks["qop"], [it["qop"] for it in expected["ut_tracks"]], rtol=1e-5)
        np.testing.assert_allclose(found.vertices["z"], [it["z"] for it in expected["vertices"]], rtol=1e-5)


@pytest.mark.parametrize("batch_size", [None, 1, 2])
def test_simulated_events_give_what_the_command_gives(batch_size, tmp_path):
    expect_as_the_command(
        track.reconstruct(EVENTS, batch_size=batch_size), ["--simulate", "5", "--seed", "2"], tmp_path
    )


def test_real_events_do_too(tmp_path):
    if not (folder := SAMPLES / "tracking").exists():
        pytest.skip("the samples are absent")
    expect_as_the_command(track.reconstruct(folder / "minbias", folder / "geometry"), [folder / "minbias"], tmp_path)
    with pytest.raises(ValueError, match="need a geometry"):
        next(track.reconstruct(folder / "minbias"))


def test_true_particles_are_found():
    found = next(track.reconstruct(EVENTS[0]))
    tracks = [set(hits) for hits in hit_lists(found)]
    true = [set(it.velo_hits.tolist()) for it in found.event.particles if len(it.velo_hits) > 3]
    assert np.mean([any(len(hits & other) >= 0.7 * len(other) for other in tracks) for hits in true]) > 0.9


def test_own_hits_give_the_same_tracks():
    whole = next(track.reconstruct(EVENTS[1], keep_hits=True))
    own = track.Event(
        velo_hits={name.upper(): it.tolist() for name, it in whole.velo_hits.items()}, ut_hits=whole.ut_hits
    )
    again = next(track.reconstruct(own))
    assert sorted(hit_lists(again)) == sorted(hit_lists(whole))
    assert len(again.ut_tracks) == len(whole.ut_tracks) > 0
    with pytest.raises(ValueError, match="no column z"):
        next(track.reconstruct(track.Event(velo_hits={"x": [1], "y": [1]})))


def test_stages_and_cuts():
    assert len(next(track.reconstruct(EVENTS, last_stage="vertices")).ut_tracks) == 0
    assert np.abs(next(track.reconstruct(EVENTS, least_p=5000)).ut_tracks["qop"]).max() <= 1 / 5000
    with pytest.raises(TypeError, match="no cut least_q"):
        track.reconstruct(EVENTS, least_q=1)


def test_a_damaged_event_is_named_and_the_rest_go_on():
    events = [EVENTS[0], replace(EVENTS[1], name="torn", velo_banks=EVENTS[1].velo_banks[:99]), EVENTS[2]]
    with pytest.warns(UserWarning, match="event torn"):
        assert [found.event for found in track.reconstruct(events)] == [EVENTS[0], EVENTS[2]]
