"""Muon, in what NumPy and PyTorch spell alike."""

from typing import Any

from mlp_core.training.optimisers import ADAM_STEP_SIZE, MUON_MOMENTUM, NEWTON_SCHULZ_STEPS, A, B, C


def muon(gradient: Any, velocity: Any) -> Any:
    """Momentum, evened out over all directions (Jordan et al.), at the size of an Adam step."""
    velocity[:] = MUON_MOMENTUM * velocity + gradient
    ahead = gradient + MUON_MOMENTUM * velocity  # Nesterov's look ahead
    return ADAM_STEP_SIZE * max(gradient.shape) ** 0.5 * orthogonalise(ahead)


def orthogonalise(x: Any) -> Any:
    """Push each singular value s of a matrix towards 1, by repeating s = A s + B s^3 + C s^5."""
    if len(x) > len(x.T):
        return orthogonalise(x.T).T
    x = x / ((x**2).sum() ** 0.5 + 1e-8)  # now no s is above 1
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = x @ x.T
        x = A * x + (B * gram + C * gram @ gram) @ x
    return x
