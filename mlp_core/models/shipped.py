"""The models that come with MLP Lab."""

from functools import cache

from mlp_core.data.sources import shipped
from mlp_core.models.architecture import NETWORKS
from mlp_core.models.files import read_model
from mlp_core.models.model import Model
from mlp_core.paths import ASSETS

FOLDER = ASSETS / "models"

# For each data set with shipped models: the four networks, then any other that has a file.
SHIPPED_NAMES = {
    dataset: list(
        dict.fromkeys([*NETWORKS, *sorted(f.stem for f in (FOLDER / name).glob("*.safetensors"))])
    )
    for name, dataset in shipped.SHIPPED.items()
}
SHIPPED = [f"{dataset.name}/{name}" for dataset, names in SHIPPED_NAMES.items() for name in names]


@cache
def shipped_model(model_id: str) -> Model:
    return read_model(FOLDER / f"{model_id}.safetensors")
