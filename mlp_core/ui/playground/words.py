"""What the stage says about the networks on it."""

import math

from mlp_core.analysis.plane import SHOWN_UNITS
from mlp_core.data.sources.clouds import places
from mlp_core.data.splits import FEWEST
from mlp_core.experiments import film
from mlp_core.models.activations import ACTIVATIONS
from mlp_core.models.architecture import Architecture
from mlp_core.models.tasks import METRICS, MetricName, Score
from mlp_core.numbers import percent
from mlp_core.setting import as_text
from mlp_core.training.recipe import SETTINGS, Recipe
from mlp_core.ui.playground import examples
from mlp_core.ui.playground.links import Setup, differences

OVERSHOT = 3  # times the loss at the start, or that of guessing


def obstacle(recipe: Recipe) -> str:
    """Why it cannot train; empty if it can."""
    cloud = recipe.dataset.cloud
    assert cloud is not None
    if not cloud.is_curve and len(set(places(cloud)[1].labels)) < 2:
        return (
            f"Paint at least {FEWEST} points in each of two colours: one to learn from, one for "
            "validation and one for the test. Choose a colour, then click or drag on the plane."
        )
    return " ".join(film.problems(recipe))


def warning(frame: film.Frame, first: film.Frame, recipe: Recipe) -> str:
    """A bounded activation keeps the loss finite, so the trainer would not call this diverged."""
    usual = max(first.train.loss, math.log(recipe.dataset.out_size) or 1)
    return "Diverging: the loss is far above its start." * (frame.train.loss > OVERSHOT * usual)


def score_text(score: Score, metric: MetricName) -> str:
    if metric != "r2":  # balanced, if nearly all painted points have one colour
        return percent(score.value) + " balanced" * (metric == "balanced_accuracy")
    return f"R² {METRICS['r2'].show(score.value)}" if score.value > -10 else "R² < −10"


def title(recipe: Recipe, other: Recipe) -> str:
    """What tells a network from the one beside it."""
    return ", ".join(_trait(*item) for item in differences(recipe, other).items()) or "the same"


def run_name(recipe: Recipe) -> str:
    network = recipe.architecture
    traits = [
        f"Playground {'-'.join(map(str, network.hidden)) or 'no hidden layer'}",
        ACTIVATIONS[network.activation].title,
        *["BatchNorm"] * network.batchnorm,
        *["LayerNorm"] * network.layernorm,
        *["residual"] * network.residual,
        *["convex"] * network.convex,
        *[f"× {network.members}"] * (network.members > 1),
    ]
    return " ".join(traits)


def caption(setup: Setup, recipe: Recipe, surface: bool, member: int = 0) -> str:
    """The one thing that is most worth knowing about what is on show."""
    network = recipe.architecture
    example = examples.current()
    if network.members > 1 and (surface or member or not example):
        return _about_members(network, surface and not setup.cloud.features, member)
    if example:
        return examples.EXAMPLES[example].look_for
    if setup.cloud.is_curve:
        return _about_a_curve(network)
    if surface and setup.cloud.shape == "painted":
        return (
            "A logit is a class's score at each place, and the highest wins. Drag to turn it. "
            "To go on painting, choose a colour below it."
        )
    if surface and network.convex and setup.cloud.features:
        return (
            "Each logit is convex in the network's inputs. The extra inputs are bent themselves, "
            "so over x and y it need not be a bowl."
        )
    if surface and network.convex:
        return (
            "Each logit is convex: a bowl or a trough, with no hump anywhere. A region is where "
            "one logit tops the others, so the regions need not be convex."
        )
    if surface:
        return (
            "A logit is a class's score at each place, and the highest wins. Drag to turn it. "
            "With Convex on, under More, it can only be a bowl."
        )
    if setup.cloud.shape == "painted":
        return (
            "Every stroke starts training again. Some of your points become rings, for validation, "
            "and as many become grey specks, which wait for the test after Keep."
        )
    if recipe.init_scale == 0 and network.depth:
        return (
            "All weights start at 0, so the units of a layer get the same gradient and can never "
            "come to differ. Click some and give them weights of their own."
        )
    if not network.depth and not setup.cloud.features:
        return "With no hidden layer, each output is a plain sum, so every border is straight."
    if network.activation == "none" and not setup.cloud.features:
        return "With no bend between them, any number of layers can only draw straight borders."
    return (
        "The network learns to tell the colours apart. Each square shows what one unit answers "
        "across the plane. Click a square or a line to read and change its weights."
    )


def _about_members(network: Architecture, surface: bool, member: int) -> str:
    if not network.has_gate:
        return (
            f"{network.members} networks learn each on its own, and their logits are averaged. "
            "With Gate on, under More, they divide the plane among them."
        )
    if member and surface and network.convex:
        return (
            f"Expert {member}'s logit is convex: a bowl or a trough, with no hump. It counts most "
            "where it is coloured. Choose All to see what the gate makes of the bowls."
        )
    if member:
        return f"Expert {member} alone. Where it is pale, the gate listens more to another."
    about = (
        "The gate divides the plane along the dashed lines, and each expert answers in its part."
    )
    if surface:
        about = "The gate joins a piece of each expert's logit. Choose an expert to see its own."
    return about + " Each expert is convex, but the whole is not." * network.convex


def _about_a_curve(network: Architecture) -> str:
    if network.activation == "none":
        return "With no bend between x and y, the network can only draw a straight line."
    if network.hidden[-1] > SHOWN_UNITS:
        return "The network learns y from x. Point at a unit of the last layer to see what it adds."
    return (
        "The network learns y from x. Each coloured line is a unit of the last hidden layer, times "
        "its weight. With the bias they add up to the thick line. Guessing the mean scores R² 0."
    )


def _trait(name: str, value: object) -> str:
    if name == "convex":
        return "convex" if value else "free"
    if isinstance(value, bool):
        return "no " * (not value) + SETTINGS[name].label
    if name == "members":
        return "one network" if value == 1 else f"{value} members"
    if name == "widths":
        return "no hidden layer" if value == "none" else f"{value} units"
    if name in ("activation", "optimiser"):
        return "linear" if value == "none" else str(value)
    return f"{SETTINGS[name].label.lower()} {as_text(value)}"
