"""The models that a visitor can choose: the shipped ones and their own runs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import streamlit as st

from mlp_core.data.catalog import DATASETS, DatasetName
from mlp_core.errors import LabError
from mlp_core.models.architecture import NETWORKS, Architecture
from mlp_core.models.files import read_model
from mlp_core.models.model import Model
from mlp_core.plots.base import MODEL_COLOURS, RUN_COLOURS, Style
from mlp_core.runs.registry import shipped_model
from mlp_core.runs.run import Run
from mlp_core.runs.store import Store, StoreError
from mlp_core.ui.errors import explained
from mlp_core.ui.visitor import workspace


@dataclass(frozen=True, eq=False)
class Choice:
    id: str
    style: Style
    run: Run | None = None
    path: Path | None = None

    @property
    def model(self) -> Model:
        if self.path is None:
            return shipped_model(self.id)
        try:
            return _read(self.path, self.path.stat().st_mtime_ns)
        except (OSError, LabError) as error:
            cause = error if isinstance(error, LabError) else "Its checkpoint is missing."
            raise LabError(f"{self.style.name} cannot be opened. {cause}") from error

    @property
    def architecture(self) -> Architecture:
        return self.run.recipe if self.run and self.run.recipe else self.model.architecture


def run_style(run: Run) -> Style:
    return Style(f"#{run.number} · {run.name}", RUN_COLOURS[(run.number - 1) % len(RUN_COLOURS)])


def shipped(dataset: DatasetName) -> list[Choice]:
    return [Choice(f"{dataset}/{name}", Style(name, MODEL_COLOURS[name])) for name in NETWORKS]


def own(dataset: DatasetName) -> list[Choice]:
    """Each run's best checkpoint and, where it is another one, its last."""
    try:
        runs = workspace().runs()
    except StoreError:
        return []  # the Train and Runs pages say why; the shipped models still work
    store, choices = Store(), []
    for run in runs:
        if run.dataset != dataset or not run.checkpoints:
            continue
        style = run_style(run)
        path = store.checkpoint_path(run.id, "best" if "best" in run.checkpoints else "last")
        choices.append(Choice(run.id, style, run, path))
        if run.checkpoints.get("last", run.best).step != run.best.step:
            style = style._replace(name=f"{style.name} (last checkpoint)")
            choices.append(Choice(f"{run.id}/last", style, run, path.with_stem("last")))
    return choices


def choose_dataset() -> DatasetName:
    """The data set, which stays chosen from page to page."""
    if "dataset" not in st.session_state:
        asked = st.query_params.get("dataset")
        st.session_state["dataset"] = asked if asked in DATASETS else "mnist"
    dataset = st.segmented_control(
        "Data set",
        list(DATASETS),
        format_func=lambda name: (
            f"{DATASETS[name].title} {'digits' if name == 'mnist' else 'photos'}"
        ),
        key="dataset",
        required=True,
        label_visibility="collapsed",
        persist_state="session",
    )
    return dataset or "mnist"


def choose_model(
    label: str,
    dataset: DatasetName,
    key: str,
    default: str = "bn-5",
    suits: Callable[[Architecture], bool] = lambda architecture: True,
) -> Choice:
    choices = {c.id: c for c in shipped(dataset) + own(dataset) if _suits(c, suits)}
    key = f"{key}-{dataset}"
    if st.session_state.get(key) not in choices:
        st.session_state[key] = f"{dataset}/{default}"
    chosen = st.selectbox(
        label,
        list(choices),
        format_func=lambda model_id: choices[model_id].style.name,
        key=key,
        persist_state="session",
        width=300,
    )
    return choices[chosen]


def choose_models(
    label: str, options: list[Choice], key: str, default: list[Choice], limit: int
) -> list[Choice]:
    choices = {choice.id: choice for choice in options}
    wanted = st.session_state.get(key, [choice.id for choice in default])
    if wanted != (kept := [i for i in wanted if i in choices]) or key not in st.session_state:
        st.session_state[key] = kept
    chosen = st.multiselect(
        label,
        list(choices),
        format_func=lambda model_id: choices[model_id].style.name,
        key=key,
        max_selections=limit,
        placeholder=label,
        label_visibility="collapsed",
        persist_state="session",
    )
    sound = []
    for model_id in chosen:
        with explained():  # a damaged run says so, and the others go on
            _ = choices[model_id].model
            sound.append(choices[model_id])
    return sound


def describe(architecture: Architecture) -> str:
    """A network in one line of plain words."""
    a = architecture
    name = {"relu": "ReLU", "elu": "ELU", "none": "linear"}.get(a.activation, a.activation)
    if a.depth == 0:
        cap = " tanh keeps its ten scores within ±1, so no probability can pass 45.1%."
        return "No hidden layer." + (cap if a.activation == "tanh" else "")
    layers = f"{a.depth} hidden layer{'s' * (a.depth > 1)} of {a.width} {name} units"
    traits = {
        " BatchNorm keeps each unit's input at a steady size.": a.batchnorm,
        " Convex: no negative weight after the first layer.": a.convex,
        " Plain NumPy, with backpropagation by hand.": a.uses_numpy,
    }
    return f"{layers}." + "".join(trait for trait, present in traits.items() if present)


def _suits(choice: Choice, suits: Callable[[Architecture], bool]) -> bool:
    try:
        return suits(choice.architecture)
    except LabError:
        return True  # a damaged upload stays in the list, and says so when it is chosen


@lru_cache(maxsize=12)
def _read(path: Path, modified: int) -> Model:
    """`modified` is for the cache: a run in progress rewrites its checkpoints."""
    return read_model(path)
