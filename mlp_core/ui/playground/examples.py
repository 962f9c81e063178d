"""Setups that show one thing each, a click away."""

from typing import NamedTuple
from urllib.parse import parse_qsl

from mlp_core.ui.playground import choices
from mlp_core.ui.widgets import address
from mlp_core.ui.widgets.components import clickable
from mlp_core.ui.widgets.markup import tag

LOOKING = (
    "seed",
    "side",
    "surface",
    "member",
    "frame",
)  # with these changed, it is still the example


class Example(NamedTuple):
    link: str
    look_for: str

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.link))


EXAMPLES = {
    "Why a hidden layer": Example(
        "shape=xor&widths=none&epochs=100&compare=true&b_widths=4&side=B",
        "A has no hidden layer, so its border is one straight line. Each hidden unit of B draws a "
        "line of its own, and the outputs combine them.",
    ),
    "The spiral": Example(
        "shape=spiral&count=1000&widths=8-8-8&activation=elu"
        "&optimiser=adamw&learning_rate=0.02&batch_size=32&schedule=cosine&epochs=300",
        "The first layer's units are slopes. Each later layer bends those before it, until the "
        "last winds with the spiral.",
    ),
    "Overfitting": Example(
        "shape=moons&count=200&noise=1&train_share=0.3&widths=16-16&activation=relu"
        "&optimiser=adamw&learning_rate=0.01&epochs=600",
        "The border bends round single noisy points: the training loss falls while the validation "
        "loss rises. Drag the time back to where it was lowest.",
    ),
    "BatchNorm or not": Example(
        "shape=circle&widths=6-6-6-6-6&activation=sigmoid&batch_size=32&epochs=50"
        "&compare=true&b_batchnorm=true",
        "Through five sigmoid layers the signal fades, and A's later units are one flat colour. "
        "Look at B: BatchNorm brings it back to size in each layer.",
    ),
    "A convex bowl": Example(
        "shape=circle&classes=3&widths=8-8&activation=elu&convex=true&optimiser=adamw&learning_rate=0.01"
        "&batch_size=32&epochs=100&compare=true&b_convex=false&surface=1",
        "Each logit of A is convex, a bowl with no hump anywhere, and B's is free. Yet A's blue "
        "region is a ring: a region is where one logit tops the others, and need not be convex.",
    ),
    "Experts": Example(
        "shape=spiral&count=1000&widths=8&activation=relu&convex=true&members=4&gate=true"
        "&optimiser=adamw&learning_rate=0.1&init_scale=2&batch_size=64&schedule=cosine&epochs=150",
        "A gate divides the plane along the dashed lines among four small convex networks. The "
        "whole is not convex. Choose an expert, then Logit surface, to see its bowl.",
    ),
    "Fit a curve": Example(
        "shape=bump&count=200&noise=0.3&widths=2&optimiser=adamw&learning_rate=0.03&epochs=100",
        "A tanh unit is one smooth step, which its weights move and stretch. Here a step up and a "
        "step down, with the bias, add up to the thick line. How many units does the wave need?",
    ),
    "Fit the noise": Example(
        "shape=bump&count=100&noise=1&train_share=0.2&widths=32-32-32&activation=relu"
        "&optimiser=adamw&learning_rate=0.01&schedule=cosine&batch_size=10&epochs=1000"
        "&compare=true&b_widths=2&b_activation=tanh",
        "A has room to chase the noise of its 20 training points, and leaves the true curve. "
        "B is too small for that, and does better on validation.",
    ),
}


def current() -> str | None:
    """The title of the example that is set up, if one is."""

    def essence(query: dict[str, str]) -> dict[str, str]:
        return {name: text for name, text in query.items() if name not in LOOKING}

    asked = essence(choices.query())
    return next((title for title, e in EXAMPLES.items() if essence(e.query) == asked), None)


def offer() -> None:
    def load(title: str) -> None:
        if title in EXAMPLES:
            address.put(**dict.fromkeys(choices.NAMES) | EXAMPLES[title].query)

    chosen = current()
    buttons = (
        tag("button", title, data_pick=title, aria_pressed=str(title == chosen).lower())
        for title in EXAMPLES
    )
    row = tag("div.lab-examples", tag("span", "Try"), *buttons, role="group", aria_label="Examples")
    clickable(row, "examples", load)
