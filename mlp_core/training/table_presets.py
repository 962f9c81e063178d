"""What the presets become for a table. The settings were chosen on validation data."""

from mlp_core.data.description import Dataset
from mlp_core.models.architecture import ModelName

EPOCHS = {"default": 10, "sprint": 1, "shipped": 60}
LARGE, SMALLEST_EPOCH, MOST_REPEATS = 20_000, 4000, 1000  # rows, rows, and passes an epoch
FULL_DECAY_UP_TO = 1200  # rows


def table_settings(dataset: Dataset, model: ModelName, preset: str) -> dict[str, object]:
    """They override those for pictures. The original recipes stay as they are."""
    if dataset.kind != "table" or preset not in EPOCHS:
        return {}
    rows, deep = max(2, dataset.train_size), model == "bn-5"
    return {
        "optimiser": "adamw",
        "learning_rate": 0.02 if deep else 0.01,
        "batch_size": 128 if rows < LARGE else 256,
        "epochs": EPOCHS[preset],
        "repeats": min(-(-SMALLEST_EPOCH // rows), MOST_REPEATS),
        "init_scale": 0.1 if model == "single-layer" else 0.5,
        # Five layers would learn a small table by heart, and no augmentation stands in their way.
        "weight_decay": round(min(1.0, max(0.05, FULL_DECAY_UP_TO / rows)), 2) if deep else 0.05,
        "label_smoothing": 0.03,
        "augmentation": "none",
        "bfloat16": False,
    }
