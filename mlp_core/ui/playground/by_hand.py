"""One step of gradient descent, in numbers."""


def one_step() -> None:
    raise NotImplementedError
