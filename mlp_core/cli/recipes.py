"""Settings as a command's options give them."""

from mlp_core.errors import LabError


def pairs(option: str, given: list[str] | None, example: str) -> dict[str, str]:
    found = {}
    for pair in given or ():
        key, equals, value = pair.partition("=")
        if not equals or key in ("dataset", "model", "preset"):
            raise LabError(
                f"{option} takes a setting and its value, such as {example}, not {pair}."
            )
        found[key] = value
    return found
