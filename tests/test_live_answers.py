"""The pace of answers while the pen moves, their words, and the plane of a wide layer."""

import numpy as np
import pytest

from mlp_core.analysis.projection import principal_plane
from mlp_core.models.shipped import SHIPPED as SHIPPED_IDS
from mlp_core.ui.inputs.pace import BUSY, QUICKEST, SCATTER, Heard, Pace
from mlp_core.ui.predict.words import SHIPPED, summarise


def pause_among(visitors, cost):
    """After five seconds in which each has finished a stroke a second."""
    pace = Pace()
    for n in range(5 * visitors):
        pause = pace.pause_after(Heard(n % visitors, True, n / visitors, n * cost))
    return pause


@pytest.mark.parametrize(("visitors", "cost"), [(1, 0.005), (1, 0.9), (8, 0.005)])
def test_a_few_visitors_get_twenty_answers_a_second(visitors, cost):
    assert pause_among(visitors, cost) == QUICKEST == 1 / 20


@pytest.mark.parametrize("visitors", [30, 60, 100])
def test_moving_pens_share_the_time_that_finished_strokes_leave(visitors):
    cost = 0.005
    load = visitors * cost * (1 + 1 / pause_among(visitors, cost))
    assert load == pytest.approx(BUSY, abs=0.02)


def test_a_crowded_server_still_gives_some():
    assert 1 <= pause_among(100, 0.02) / (100 * QUICKEST) <= SCATTER


@pytest.mark.parametrize(
    ("said", "unsure", "sentence"),
    [
        ("7", 1, "The network says 7. It is not sure."),
        ("77", 0, "Both networks say 7."),
        ("7777", 1, "All 4 networks say 7. One is not sure."),
        ("2777", 2, "The networks disagree: three say 7 and one says 2. Two are not sure."),
        ("123", 3, "The networks disagree: one says 1, one says 2 and one says 3. None of them"),
    ],
)
def test_the_summary(said, unsure, sentence):
    assert summarise(said, unsure).startswith(sentence)


def test_every_shipped_network_has_plain_words():
    assert {model_id.partition("/")[2] for model_id in SHIPPED_IDS} <= set(SHIPPED)


@pytest.mark.parametrize("shape", [(20, 300), (300, 20)])
def test_the_plane_is_that_of_the_singular_vectors(shape):
    values = np.random.default_rng(0).normal(size=shape)
    _, sizes, vectors = np.linalg.svd(values - values.mean(axis=0))
    plane = principal_plane(values)
    np.testing.assert_allclose(np.abs(vectors[:2] @ plane.directions), np.eye(2), atol=1e-8)
    np.testing.assert_allclose(plane.explained, sizes[:2] ** 2 / (sizes**2).sum())


@pytest.mark.parametrize("shape", [(1, 5), (5, 1), (3, 9)])
def test_a_layer_that_never_varies_has_a_plane_too(shape):
    assert (principal_plane(np.ones(shape)).place(np.ones(shape)) == np.zeros((shape[0], 2))).all()
