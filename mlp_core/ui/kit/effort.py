"""What keeps a page quick with ten million parameters: do less, and do it once."""

from dataclasses import dataclass, field

from mlp_core.models.model import Model
from mlp_core.ui.kit.library import Choice

MULTIPLICATIONS = 3e9  # about a tenth of a second on one core
ROUND_NUMBER = 50


def affordable(most: int, *models: Model, passes: int = 1) -> int:
    """How many examples can go through these models without a wait. For small ones, `most`."""
    each = passes * sum(model.architecture.parameter_count for model in models)
    return min(most, ROUND_NUMBER * max(1, round(MULTIPLICATIONS / each / ROUND_NUMBER)))


@dataclass(frozen=True)
class ModelKey:
    """Stands for a model in a cache, without keeping its megabytes in memory."""

    version: tuple[object, ...]
    choice: Choice = field(compare=False)

    @classmethod
    def of(cls, choice: Choice) -> "ModelKey":
        saved = choice.run and choice.checkpoint and choice.run.checkpoints[choice.checkpoint]
        return cls((choice.dataset, choice.id, saved), choice)

    @property
    def model(self) -> Model:
        return self.choice.model
