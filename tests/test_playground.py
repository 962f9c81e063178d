"""The Playground's films, links and kept runs."""

import gc
import weakref

import msgspec
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, log_loss, r2_score

from mlp_core import LabError
from mlp_core.analysis import curve, plane
from mlp_core.data.datasets import BUILT_IN, load_split
from mlp_core.experiments import film as films
from mlp_core.experiments import film_queue
from mlp_core.experiments.film import FRAMES, Edit, Film, film_of
from mlp_core.experiments.keeping import keep
from mlp_core.runs.registry import run_model
from mlp_core.training.presets import make_recipe
from mlp_core.ui.playground import sending, words
from mlp_core.ui.playground.choices import NAMES
from mlp_core.ui.playground.examples import EXAMPLES
from mlp_core.ui.playground.links import edits_text, link_to, read_link, settings_of
from tests.helpers import assert_same_weights, finish, trained
from tests.oracle import TorchMLP

LAST = FRAMES - 1
EDIT = Edit(frame=43, layer=2, unit=1, source=3, value=-2.5)


def recipe(**query):
    setup = read_link({name: str(value) for name, value in ({"epochs": 5} | query).items()})
    assert setup.ignored == []
    return setup.recipes[0]


def computed(film, frames=FRAMES):
    while len(film.frames) < frames and not film.ended:
        film.add_frame()
    return film


def network_at(film, frame):
    return film.retrain(frame)[0].model


def maps(content, side, kind=np.int8):
    return np.frombuffer(content, kind).reshape(-1, side, side)


@pytest.mark.parametrize(
    "settings",
    [
        {"optimiser": "adamw", "dropout": 0.2},
        {"batchnorm": "true"},
        {"widths": "none"},
        {"widths": "4-4", "layernorm": "true", "residual": "true", "activation": "gelu"},
    ],
)
def test_a_film_ends_where_plain_training_does_and_scores_it_rightly(settings):
    film = computed(Film(recipe(**settings)))
    model, last = trained(film.recipe), film.frames[LAST]
    assert_same_weights(network_at(film, LAST), model)
    assert (film.frames[0].step, last.step) == (0, film.recipe.total_steps)
    for part, score in (("train", last.train), ("validation", last.validation)):
        inputs, labels = load_split(film.recipe.dataset, part)
        probabilities = model.predict_proba(inputs)
        assert score.loss == pytest.approx(log_loss(labels, probabilities), rel=1e-5)
        assert score.accuracy == accuracy_score(labels, probabilities.argmax(axis=1))


def test_a_picture_holds_what_pytorch_computes_at_each_place():
    model = trained(recipe(classes=3, features="xy", widths="12-3", batchnorm="true"))
    picture = plane.picture(model)
    x, y = np.meshgrid(np.linspace(-6, 6, 61), np.linspace(6, -6, 61))  # the top row first
    rows = model.standardise(np.stack([x, y, x * y], axis=-1).reshape(-1, 3))
    with torch.no_grad():
        logits = TorchMLP(model.architecture, model.weights).eval()(torch.from_numpy(rows))
    logits = logits.numpy().T.reshape(3, 61, 61)

    leads = picture.lead_unit * np.sinh(maps(picture.leads, 61) / plane.LEAD_STEPS)
    np.testing.assert_allclose(leads[0], logits[0] - logits[1:].max(axis=0), 0.03, 0.002)
    low, high = picture.spans[2]
    surface = low + maps(picture.surfaces, 21, np.uint8)[2] / 255 * (high - low)
    np.testing.assert_allclose(surface, logits[2, ::3, ::3], atol=(high - low) / 255)

    units, w = maps(picture.units, 16) / 127, model.weights
    assert len(units) == 3 + 8 + 3 + 3
    sums = rows @ w["linear1.weight"][1] + w["linear1.bias"][1] - w["norm1.running_mean"][1]
    normal = sums / np.sqrt(w["norm1.running_var"][1] + 1e-5)
    second = np.tanh(w["norm1.gamma"][1] * normal + w["norm1.beta"][1]).reshape(61, 61)
    np.testing.assert_allclose(units[4], second[::4, ::4], atol=0.005)
    np.testing.assert_allclose(units[-3:].sum(axis=0), 1, atol=0.02)
    shown = [*w["linear2.weight"][2, :8], w["linear2.bias"][2]]
    np.testing.assert_allclose(picture.weights[1][2], shown, atol=1e-4)


def test_training_goes_on_from_an_edit_however_the_film_came_about():
    plain = computed(Film(recipe(optimiser="adamw")))
    borrowing, fresh = film_of(plain.recipe, (EDIT,), [plain]), Film(plain.recipe, (EDIT,))
    assert len(borrowing.frames) == 41
    assert computed(borrowing).frames == computed(fresh).frames
    assert fresh.frames[:43] == plain.frames[:43]

    before, after = (network_at(f, 43).weights["linear2.weight"] for f in (plain, fresh))
    assert (after[0, 2], np.argwhere(before != after).tolist()) == (-2.5, [[0, 2]])
    assert 0 < abs(network_at(fresh, 45).weights["linear2.weight"][0, 2] + 2.5) < 0.5
    assert computed(film_of(plain.recipe, (), [fresh])).frames == plain.frames


def test_a_film_is_shared_while_someone_watches_and_then_freed():
    film = computed(film_of(recipe(seed=7)), 3)
    assert film_of(recipe(seed=7)) is film
    remains = weakref.ref(film)
    del film
    gc.collect()
    assert remains() is None


@pytest.mark.parametrize("settings", [{"optimiser": "adamw"}, {"batchnorm": "true"}])
def test_a_kept_run_is_the_network_of_that_frame_and_resumes_as_the_film_did(workspace, settings):
    film = computed(Film(recipe(**settings), (EDIT,)))
    assert workspace.runs() == []
    run = keep(workspace, "mine", film, 77)
    assert (run.name, run.status, run.step) == ("mine, edited", "stopped", film.frames[77].step)
    for which in ("best", "last"):
        model = run_model(workspace.store, run, which)
        assert plane.picture(model) == film.frames[77].picture
    assert run.best.val_accuracy == film.frames[77].validation.accuracy
    assert run.best.test_accuracy == model.accuracy(*load_split(run.dataset, "test"))
    assert len(workspace.store.history(run.id).losses) == run.step

    resumed = run_model(workspace.store, finish(workspace, run), "last")
    assert_same_weights(resumed, network_at(film, LAST))


def test_the_first_and_the_last_frame_can_be_kept_and_no_other(workspace):
    film = computed(Film(recipe(), (EDIT._replace(frame=0),)))
    assert keep(workspace, "end", film, LAST).status == "finished"
    untrained = run_model(workspace.store, keep(workspace, "start", film, 0))
    assert untrained.weights["linear2.weight"][0, 2] == -2.5
    for frame in (-1, FRAMES):
        with pytest.raises(LabError, match="not got that far"):
            keep(workspace, "none", film, frame)
    assert len(workspace.runs()) == 2


def test_divergence_is_said_whether_or_not_the_loss_stays_finite():
    film = computed(Film(recipe(activation="none", learning_rate=100)))
    assert 0 < len(film.frames) < FRAMES
    last = msgspec.json.decode(msgspec.json.encode(sending.piece(film, 0, FRAMES)))
    assert last["diverged"].startswith("The loss diverged")
    for rate, said in ((100, True), (0.1, False)):
        frames = sending.piece(computed(Film(recipe(learning_rate=rate)), 80), 0, 80)["frames"]
        assert any(frame["warning"] for frame in frames) == said


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"convex": "true"}, "tanh is not convex"),
        ({"batchnorm": "true", "batch_size": 1}, "batches of at least two"),
        ({"batchnorm": "true", "widths": "none"}, "this network has none"),
        ({"shape": "painted"}, "Paint at least 3"),
        ({"widths": "512-512"}, "parameters"),
        ({"epochs": 1000, "batch_size": 1}, "133 would fit"),
        ({"repeats": 1000, "batch_size": 4096, "epochs": 1000}, "too much"),
    ],
)
def test_what_cannot_be_played_is_explained(query, cause):
    assert cause in words.obstacle(recipe(**query))
    with pytest.raises(LabError):
        Film(recipe(**query))


def test_epochs_that_were_not_asked_for_shrink_to_fit():
    first, second = read_link({"compare": "true", "b_batch_size": "1"}).recipes
    assert first.epochs == second.epochs < 200
    assert films.problems(second) == []


def test_three_painted_points_of_two_colours_are_enough():
    orange, blue = ([(x, 2.0 * c - 1, c) for x in range(3)] for c in (0, 1))
    for painted in (orange, orange + blue[:2], orange + [blue[0]] * 3):
        assert words.obstacle(read_link({"shape": "painted"}, painted).recipes[0])
    (enough,) = read_link({"shape": "painted"}, orange + blue).recipes
    assert (words.obstacle(enough), enough.batch_size) == ("", 2)
    assert computed(Film(enough), 60).frames[-1].train.accuracy == 1


values = st.text(max_size=5) | st.sampled_from(
    "nan inf -1 1e999 0 3 .5 true relu none 8-4 wave painted xy,xy,x2 0_1_1_1_2 0_1_1_1_nan".split()  # noqa: SIM905
)


@given(st.dictionaries(st.sampled_from(NAMES), values))
def test_any_link_gives_a_setup_and_that_setups_link_gives_it_back(query):
    setup = read_link(query)
    assert set(setup.ignored) <= set(query)
    again = read_link(link_to(*setup.recipes))
    assert (again.recipes, again.ignored) == (setup.recipes, [])


@pytest.mark.parametrize("model", ["bn-5", "ioc-nn", "numpy-mlp"])
def test_a_link_carries_all_that_decides_a_presets_training(model):
    given = make_recipe(BUILT_IN["moons"], model, label_noise=0.2, train_size=500)
    (read,) = read_link(link_to(given)).recipes
    assert (read.dataset, settings_of(read)) == (given.dataset, settings_of(given))
    assert (read.total_steps, films.problems(read)) == (given.total_steps, [])


def test_bad_values_are_named_and_the_rest_is_kept():
    query = {"shape": "xor", "classes": "3", "widths": "8-", "epochs": "7", "edits": "0_9_1_1_1"}
    setup = read_link(query)
    assert (setup.ignored, setup.recipes[0].epochs) == (["classes", "edits", "widths"], 7)
    assert read_link({"edits": edits_text([EDIT])}).edits == [(EDIT,)]
    assert read_link({"edits": edits_text([EDIT]), "convex": "true"}).ignored == ["edits"]


def example(title, frames=FRAMES, **more):
    setup = read_link(EXAMPLES[title].query | more)
    assert setup.ignored == []
    return [computed(Film(recipe), frames) for recipe in setup.recipes]


@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_with_no_hidden_layer_the_border_is_straight(activation):
    film = computed(Film(recipe(shape="xor", widths="none", activation=activation, epochs=200)))
    orange = maps(film.frames[-1].picture.leads, 61)[0] > 0
    places = np.argwhere(np.ones_like(orange))
    line = LogisticRegression(C=1e4, max_iter=1000).fit(places / 30 - 1, orange.ravel())
    assert line.score(places / 30 - 1, orange.ravel()) > 0.995


def test_the_film_that_has_had_the_least_time_goes_first():
    large, small = Film(recipe(seed=1)), Film(recipe(seed=2))
    large.seconds, order = 1e9, []
    requests = [film_queue.request(film, FRAMES) for film in (small, large)]
    requests[0].add_done_callback(lambda _: order.append(len(large.frames)))
    assert [request.result() for request in requests] == [None, None]
    assert (order, len(large.frames)) == ([0], FRAMES)


def test_a_film_that_fails_says_so_and_leaves_the_others_alone():
    broken, sound = Film(recipe(seed=1)), Film(recipe(seed=2))
    broken.add_frame = lambda: 1 / 0
    failed, done = (film_queue.request(film, 3) for film in (broken, sound))
    assert (type(failed.exception()), done.result(), len(sound.frames)) == (
        ZeroDivisionError,
        None,
        3,
    )


def test_the_spiral_is_solved_in_the_first_half_of_the_film():
    (film,) = example("The spiral", FRAMES // 2)
    assert film.recipe.architecture.hidden == [8, 8, 8]
    assert film.frames[-1].validation.accuracy >= 0.97


@pytest.mark.parametrize("title", ["Why a hidden layer", "BatchNorm or not"])
def test_b_learns_what_a_cannot(title):
    a, b = (film.frames[-1].validation.accuracy for film in example(title))
    assert a < 0.7 < 0.95 < b


def test_the_experts_solve_the_spiral_and_each_owns_the_part_where_its_share_is_largest():
    (recipe,) = read_link(EXAMPLES["Experts"].query).recipes
    model, side = trained(recipe), plane.GATE_SIDE
    assert model.accuracy(*load_split(recipe.dataset, "validation")) > 0.95
    shown, x = plane.picture(model), model.standardise(plane.grid(recipe.dataset))
    scores = x @ model.weights["gate.weight"].T + model.weights["gate.bias"]
    owners = scores.argmax(axis=1).reshape(plane.REGION_SIDE, -1)[::2, ::2]
    leads = np.frombuffer(shown.gate, np.int16).reshape(4, side, side)
    assert (np.take_along_axis(leads, owners[None], 0) >= 0).all()
    assert (leads > 0).sum(axis=0).max() == 1
    assert shown.members[2] == plane.picture(model.member(2))


def test_the_overfitting_example_overfits():
    frames = example("Overfitting")[0].frames
    assert frames[-1].train.loss < 0.05
    assert frames[-1].validation.loss > 2 * min(frame.validation.loss for frame in frames)


def lines(content):
    return np.frombuffer(content, "<f4").reshape(-1, len(curve.ALONG))


def test_the_parts_of_a_curve_add_up_to_it_and_a_kept_one_scores_as_shown(workspace):
    (film,) = example("Fit a curve")
    frame, run = film.frames[LAST], keep(workspace, "bump", film, LAST)
    w = (model := run_model(workspace.store, run)).weights
    x = (curve.ALONG - model.input_mean) / model.input_std
    hidden = np.tanh(w["linear1.weight"] * x + w["linear1.bias"][:, None])
    parts, units = lines(frame.picture.parts), lines(frame.picture.units)
    np.testing.assert_allclose(units[1:3], hidden, atol=1e-5)
    bias = w["linear2.bias"] * w["output.std"] + w["output.mean"]
    np.testing.assert_allclose(parts.sum(axis=0) + bias, units[-1], atol=1e-4)
    np.testing.assert_allclose(units[-1], model.predict(curve.ALONG[:, None]), atol=1e-4)
    assert sorted(np.sign(parts[:, -1] - parts[:, 0])) == [-1, 1]  # a step down, and a step up

    inputs, labels = load_split(run.dataset, "validation")
    assert run.best.val_score == frame.validation.value > 0.95
    assert frame.validation.value == pytest.approx(r2_score(labels, model.predict(inputs)))


def test_the_large_network_fits_the_noise_and_the_small_one_does_better():
    large, small = (film.frames for film in example("Fit the noise"))
    assert large[-1].train.value > 0.95 > small[-1].train.value
    assert large[-1].validation.value + 0.1 < small[-1].validation.value
    assert large[-1].validation.loss > 1.3 * min(frame.validation.loss for frame in large)


def test_the_convex_surface_is_a_bowl_and_the_free_one_is_not():
    def worst_hump(film):
        z = maps(film.frames[-1].picture.surfaces, 21, np.uint8)[1].astype(int)
        return max((2 * m[4:-4] - m[:-8] - m[8:]).max() for m in (z, z.T))

    convex, free = example("A convex bowl")
    assert convex.frames[-1].validation.accuracy > 0.97  # of which a third is a ring
    assert worst_hump(convex) <= 2 < 40 < worst_hump(free)  # 2 is the rounding to bytes
