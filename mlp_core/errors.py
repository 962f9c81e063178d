"""The one exception meant for users."""


class LabError(ValueError):
    """Something a user can put right. Its message is plain text, shown in place of a traceback."""
