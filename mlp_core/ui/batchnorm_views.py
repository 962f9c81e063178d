"""The tabs of the BatchNorm page."""

from functools import lru_cache

import numpy as np
import streamlit as st

from mlp_core.analysis.layers import trace
from mlp_core.analysis.normalisation import (
    answer_in_batch,
    norm_statistics,
    reestimate,
    training_mode_accuracy,
)
from mlp_core.analysis.perturb import add_noise, relight
from mlp_core.models.batchnorm import EPSILON
from mlp_core.models.model import Model
from mlp_core.plots import batchnorm as plots
from mlp_core.plots.base import GREY, NEGATIVE, POSITIVE
from mlp_core.training.reports import WATCHED_UNITS
from mlp_core.ui.cards import probability_bars
from mlp_core.ui.components import chart
from mlp_core.ui.inputs import Input
from mlp_core.ui.inspection import NO_HISTORY, choose_layer, pool, pool_trace, probes_of
from mlp_core.ui.layout import narrow_and_wide, toolbar
from mlp_core.ui.library import Choice
from mlp_core.ui.live import follow
from mlp_core.ui.markup import note, percent, tag, text, tiles
from mlp_core.ui.pictures import gallery, thumbnail

BATCH_SIZES = (2, 4, 8, 16, 32, 64, 128, 256)


def statistics(choice: Choice, chosen: Input) -> None:
    model = choice.model
    images = pool(model.architecture.dataset).images
    sizes = [size for size in BATCH_SIZES if size <= len(images)]
    with toolbar():
        size = st.select_slider(
            "Batch: your input and test images", sizes, min(64, sizes[-1]), width=300
        )
        if st.button("Another batch", icon=":material/shuffle:"):
            st.session_state["batches"] = st.session_state.get("batches", 0) + 1
    mates = np.random.default_rng(st.session_state.get("batches", 0)).permutation(len(images))
    layers = norm_statistics(model, np.concatenate([chosen.image[None], images[mates[: size - 1]]]))
    with st.grid(3, min_column_width=300):
        chart(
            plots.running_against_batch(layers, "mean"),
            "means",
            "Means",
            "A dot for each unit. Near the diagonal, this batch is like the ones it trained on.",
        )
        chart(
            plots.running_against_batch(layers, "var"),
            "variances",
            "Variances",
            "Make the batch smaller, and watch its estimates scatter away from the diagonal.",
        )
        chart(
            plots.gamma_against_beta(layers),
            "gamma-beta",
            "Learned scale and shift",
            "Every unit started where the dashed lines cross, at γ = 1 and β = 0.",
        )
    st.subheader("Unit by unit", anchor=False)
    layer = layers[choose_layer(len(layers), "statistics-layer") - 1]
    panels = {
        "mean": (
            {"running": layer.running_mean, "this batch": layer.batch_mean},
            "Each diamond should sit near the end of its bar.",
        ),
        "variance": (
            {"running": layer.running_var, "this batch": layer.batch_var},
            "Units differ in spread, which BatchNorm evens out.",
        ),
        "γ and β": (
            {"γ": layer.gamma, "β": layer.beta},
            "A large γ drives a unit into the activation's bends.",
        ),
    }
    with st.grid(3, min_column_width=300):
        for title, (series, look_for) in panels.items():
            chart(
                plots.by_unit(series, title, choice.style.colour),
                f"units-{title}",
                look_for=look_for,
            )


def one_unit(choice: Choice, chosen: Input) -> None:
    model = choice.model
    architecture = model.architecture
    with toolbar():
        i = choose_layer(architecture.depth, "unit-layer")
        unit = st.number_input("Unit", 1, architecture.width, width=140) - 1
    own, many = trace(model, chosen.image[None])[i - 1], pool_trace(model)[i - 1]
    names = ("running_mean", "running_var", "gamma", "beta")
    mean, var, gamma, beta = (model.weights[f"norm{i}.{name}"][unit] for name in names)
    x, x_hat, y, out = (float(values[0, unit]) for values in own[1:])
    name = "id" if architecture.activation == "none" else architecture.activation
    f = rf"\operatorname{{{name}}}"
    stages = (
        (
            "x",
            "The weighted sum, at whatever centre and spread the weights give it.",
            rf"x &= w \cdot \text{{input}} + b \\ &= \mathbf{{{x:.3f}}}",
        ),
        (
            "x̂",
            "Less the running mean μ, over the running deviation: centred near 0.",
            rf"\hat x &= \frac{{x - \mu}}{{\sqrt{{\sigma^2 + \epsilon}}}} \\"
            rf"&= \frac{{{x:.3f} - ({mean:.3f})}}{{\sqrt{{{var:.3f} + {EPSILON:.5f}}}}} \\"
            rf"&= \mathbf{{{x_hat:.3f}}}",
        ),
        (
            "γx̂ + β",
            "The same shape, at the spread γ and the centre β that the unit learned.",
            rf"y &= \gamma \hat x + \beta \\ &= {gamma:.3f} \cdot ({x_hat:.3f}) {beta:+.3f} \\"
            rf"&= \mathbf{{{y:.3f}}}",
        ),
        (
            f"after {architecture.activation}",
            "The activation bends it. Values piled up at an end pass on little gradient.",
            rf"a &= {f}(y) \\ &= {f}({y:.3f}) \\ &= \mathbf{{{out:.3f}}}",
        ),
    )
    text(
        f"One unit's values over {len(many.x):,} test images. The dashed line and the sums are "
        "for your input.",
        muted=True,
    )
    with st.grid(4, min_column_width=250):
        for step, (title, look_for, formula) in enumerate(stages, start=1):
            figure = plots.stage(
                many[step][:, unit], float(own[step][0, unit]), title, choice.style.colour
            )
            with st.container():
                chart(figure, f"stage-{step}", f"{step}. {title}", look_for)
                st.latex(rf"\begin{{aligned}}{formula}\end{{aligned}}")


def modes(choice: Choice, chosen: Input) -> None:
    model, colour = choice.model, choice.style.colour
    classes, (images, labels) = model.dataset.classes, pool(model.architecture.dataset)
    text(
        "In training mode BatchNorm uses the batch's own statistics, so an answer depends on the "
        "other images in the batch. In evaluation mode it uses the running ones, and does not."
    )
    curves, evaluation = _mode_accuracies(model, len(labels))
    with toolbar():
        sizes = [1, *curves["mixed batches"]]
        size = st.select_slider("Batch size", sizes, min(32, sizes[-1]), width=300)
        wanted = st.selectbox(
            "Batch-mates",
            [-1, *np.unique(labels).tolist()],
            format_func=lambda c: "mixed classes" if c < 0 else f"all of class {classes[c]}",
            width=220,
        )
    mates = images[(labels == wanted) | (wanted < 0)][::-1][: size - 1]
    with st.grid(2, min_column_width=340, gap="medium"):
        with st.container():
            with st.grid(2, min_column_width=140):
                _answer(
                    "Evaluation mode", classes, model.probabilities(chosen.image[None])[0], colour
                )
                if size > 1:
                    _answer(
                        "Training mode",
                        classes,
                        answer_in_batch(model, chosen.image, mates),
                        POSITIVE,
                    )
            if size == 1:
                note(
                    "Training mode has no answer for a batch of one. The image is its own mean, "
                    "so x − mean is 0 whatever it shows, and its variance is 0 / 0. That is why "
                    "BatchNorm keeps running statistics for single images."
                )
            else:
                scarce = " There are no more of that class here." if len(mates) < size - 1 else ""
                text(
                    f"Your input shares its batch with {len(mates)} like these.{scarce}", muted=True
                )
                st.html(gallery(map(thumbnail, mates[:12]), 2.2))
            accuracies = {
                name.capitalize(): percent(curve.get(size)) for name, curve in curves.items()
            }
            st.html(tiles({"Evaluation mode": percent(evaluation)} | accuracies))
        chart(
            plots.accuracy_by_batch_size(curves, evaluation, size, colour),
            "modes",
            f"Accuracy on {len(labels):,} test images",
            "Mixed batches approach evaluation mode as they grow. In a batch of one class, "
            "subtracting the mean subtracts the very thing that marks the class.",
        )


def shifted(choice: Choice, chosen: Input) -> None:
    model = choice.model
    images, labels = pool(model.architecture.dataset)
    left, right = narrow_and_wide()
    with left:
        text(
            "The running statistics describe the training images. Change the light, and they are "
            "out of date."
        )
        brightness = st.slider("Brightness", -120, 120, 0, 10)
        contrast = st.slider("Contrast", 0.1, 2.0, 0.5, 0.1)
        noise = st.slider("Noise", 0, 120, 0, 10)
        invert = st.toggle("Invert")
        repair = st.toggle(
            "Re-estimate the statistics",
            help="On a copy of the model, from other shifted images, without their labels.",
        )

    def shift(pixels: np.ndarray) -> np.ndarray:
        return add_noise(relight(pixels, brightness, contrast, invert), noise)

    half = len(labels) // 2
    changed, own = shift(images), shift(chosen.image[None])
    cases = {"As they were": (model, images, chosen.image[None]), "Shifted": (model, changed, own)}
    if repair:
        cases["Re-estimated"] = reestimate(model, changed[half:]), changed, own
    measured = {name: norm_statistics(m, x[:half]) for name, (m, x, _) in cases.items()}
    with right:
        st.html(
            tiles(
                {
                    f"{name}: accuracy": percent(m.accuracy(x[:half], labels[:half]))
                    for name, (m, x, _) in cases.items()
                }
            )
        )
        cells = (
            thumbnail(one[0], name, f"says {m.dataset.classes[m.logits(one).argmax()]}")
            for name, (m, _, one) in cases.items()
        )
        st.html(gallery(cells, 6))
        with st.grid(2, min_column_width=300):
            chart(
                plots.running_against_batch(list(measured.values())[-1], "mean"),
                "shifted-means",
                f"Means on {half} shifted test images",
                "The further the dots leave the diagonal, the more wrongly the units are centred.",
            )
            chart(
                plots.gaps(measured, (GREY, POSITIVE, NEGATIVE)),
                "shifted-gaps",
                "Gap between batch and running mean",
                "Re-estimating closes the gap. That makes up for a change of light, but not for "
                "inversion. Try noise on both data sets.",
            )


def convergence(choice: Choice, chosen: Input) -> None:
    architecture, colour = choice.architecture, choice.style.colour
    with toolbar():
        layer = choose_layer(architecture.depth, "convergence-layer")
        units = list(range(1, min(WATCHED_UNITS, architecture.width) + 1))
        unit = st.segmented_control("Unit", units, default=1, required=True) - 1
    m = architecture.batchnorm_momentum
    st.latex(
        rf"\text{{running}} \leftarrow {1 - m:g} \cdot \text{{running}}"
        rf" + {m:g} \cdot \text{{batch}}",
        width="content",
    )

    def charts(_: object) -> None:
        if not (probes := probes_of(choice)):
            note(NO_HISTORY)
            return
        with st.grid(3, min_column_width=300):
            chart(
                plots.convergence(probes, layer, unit, "mean", colour),
                "converging-mean",
                "One unit's mean",
                "It starts from 0 and chases the batches, which move as the weights do.",
            )
            chart(
                plots.convergence(probes, layer, unit, "var", colour),
                "converging-variance",
                "Its variance",
                "It starts from 1, and needs some tens of steps to forget that.",
            )
            chart(
                plots.gap_over_training(probes),
                "converging-gap",
                "Gap between batch and running mean",
                "Averaged over all units. It settles at the noise of a single batch.",
            )

    follow([choice.run.id] if choice.run else [], charts)


def _answer(title: str, classes: tuple[str, ...], p: np.ndarray, colour: str) -> None:
    st.html(
        tag(
            "div", tag("b", f"{title}: {classes[p.argmax()]}"), probability_bars(classes, p, colour)
        )
    )


@lru_cache(maxsize=8)
def _mode_accuracies(model: Model, pool_size: int) -> tuple[dict[str, dict[int, float]], float]:
    """`pool_size` is for the cache: the pool grows when CIFAR-10 is downloaded."""
    images = pool(model.architecture.dataset)
    curves = {}
    for name, one_class in ("mixed batches", False), ("batches of one class", True):
        scores = {
            size: training_mode_accuracy(model, images, size, one_class) for size in BATCH_SIZES[:6]
        }
        curves[name] = {size: score for size, score in scores.items() if score is not None}
    return curves, model.accuracy(*images)
