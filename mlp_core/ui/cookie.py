"""The cookie that is the key to a visitor's workspace.

ui/web/shell.js writes it first, once the tabs have agreed on a token. At each visit the server then
sets the same value again, because Safari deletes what a script stored after a week away.
"""

import re

NAME = "mlp_lab_visitor"
ADDRESS = "visitor"  # of the route that sets it again; relative, since a proxy may add a prefix
SECONDS = 365 * 24 * 60 * 60
USUAL = f"Path=/; Max-Age={SECONDS}; SameSite=Lax"
# A frame on another site can keep only this kind, which frames on third sites never see.
IN_FRAME = f"Path=/; Max-Age={SECONDS}; SameSite=None; Secure; Partitioned"


def is_token(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch("[0-9a-f]{32}", value) is not None


def attributes(secure: bool, framed: bool) -> list[str]:
    """Each way in which to set it. A browser ignores those that it does not allow."""
    return [USUAL + "; Secure" * secure, *[IN_FRAME] * framed]


def for_browser() -> dict[str, object]:
    return {"name": NAME, "address": ADDRESS, "usual": USUAL, "inFrame": IN_FRAME}
