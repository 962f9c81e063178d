"""Names on the pages and in downloads."""

import re
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlp_core import load_model
from mlp_core.data.sources.shipped import MNIST
from mlp_core.models.activations import ACTIVATIONS
from mlp_core.runs.run import Run
from mlp_core.ui.kit.descriptions import ceiling, describe
from mlp_core.ui.kit.names import SHORT, file_stem, shortened


def test_a_long_name_keeps_the_part_that_differs():
    stem = "bn-5 original depth=3 width=40 activation=relu learning_rate=0.01 batch_size=64"
    names = [f"{stem} seed=1", f"{stem} seed=2", "ioc-nn default"]
    assert [shortened(name, names) for name in names] == [
        "bn-5 original depth=3 … seed=1",
        "bn-5 original depth=3 … seed=2",
        "ioc-nn default",
    ]


@given(st.text(max_size=200))
def test_any_name_fits_a_dropdown_and_a_file_system(name):
    assert len(shortened(name, [])) <= SHORT + 6
    run = Run(
        id="",
        owner="",
        name=name,
        created=0,
        dataset=MNIST,
        model="bn-5",
        recipe=None,
        status="finished",
    )
    stem = file_stem(run, "best")
    assert re.fullmatch(r"run0[\w=.-]*best", stem)
    assert len(stem.encode()) < 255


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_the_ceiling_is_what_the_surest_answer_reaches(activation):
    shipped = load_model("mnist/single-layer")
    net = msgspec.structs.replace(shipped.architecture, activation=activation)
    surest = {"linear1.bias": np.array([500.0] + [-500.0] * 9)}
    model = replace(shipped, architecture=net, weights=shipped.weights | surest)
    assert model.predict_proba(np.zeros((1, 28, 28))).max() == pytest.approx(ceiling(net))
    assert ("no probability can pass" in describe(net)) == (activation in ("tanh", "sigmoid"))
