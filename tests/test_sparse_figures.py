"""Figures with no points, or with few of one class."""

import numpy as np

from mlp_core.data.description import Column
from mlp_core.data.sources.shipped import MNIST
from mlp_core.plots.base import Style
from mlp_core.plots.tables import scatter
from mlp_core.plots.training import Curve, loss_figure, rate_figure, score_figure
from tests.helpers import finish, tiny


def test_a_run_without_points_has_no_made_up_scale(workspace):
    (run,) = workspace.start([("a run", tiny())], status="paused")

    def have_ticks():
        curve = Curve(Style("a run", "#000000"), run.recipe, workspace.store.history(run.id), "")
        figures = loss_figure(curve, True), score_figure(curve), rate_figure(curve)
        return {figure["layout"]["yaxis"].get("showticklabels", True) for figure in figures}

    assert have_ticks() == {False}
    finish(workspace, run)
    assert have_ticks() == {True}


def test_a_rare_class_is_drawn_over_a_common_one():
    cells = Column("a"), np.arange(10.0)
    figure = scatter(MNIST, cells, cells, np.array([0] + [1] * 9))
    assert [trace["name"] for trace in figure["data"]] == ["1", "0"]
