"""What the visitor asks for on the stage itself, and how each wish is carried out."""

import msgspec
import streamlit as st

from mlp_core.data.sources.clouds import parse_cloud
from mlp_core.errors import LabError
from mlp_core.experiments.film import MAX_EDITS, Edit, Film
from mlp_core.experiments.keeping import keep
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.playground import choices, links
from mlp_core.ui.playground.reel import name_of
from mlp_core.ui.playground.words import run_name
from mlp_core.ui.widgets import address

TOO_LATE = "The network changed at that moment. Try again."


class Wish(msgspec.Struct, tag=str.lower, tag_field="wish"):
    pass


class Resize(Wish):
    hidden: list[int]

    def grant(self) -> None:
        prefix = links.PREFIXES[choices.side()]
        choices.change(**{f"{prefix}widths": links.widths_text(self.hidden)})


class Paint(Wish):
    points: list[tuple[float, float, int]]

    def grant(self) -> None:
        st.session_state["painted"] = parse_cloud(
            {"shape": "painted", "painted": self.points}
        ).painted
        choices.change()


class Look(Wish):
    surface: int | None

    def grant(self) -> None:
        address.put(surface=self.surface)


class Choose(Wish):
    side: int

    def grant(self) -> None:
        address.put(side="B" if self.side else "A")


class Weigh(Wish):
    """Edits at later frames go, as the training that they were made in is gone."""

    take: str
    edit: Edit | None  # None takes them all back

    def grant(self) -> None:
        setup, side, edits = choices.setup(), choices.side(), []
        if self.take != name_of(setup.recipes):
            raise LabError(TOO_LATE)
        if new := self.edit:
            new.check(setup.recipes[side].architecture)
            edits = [e for e in setup.edits[side] if e.frame <= new.frame and e[:-1] != new[:-1]]
            edits.append(new)
        if len(edits) > MAX_EDITS:
            raise LabError(f"A network can have {MAX_EDITS} edits. Undo them to make others.")
        address.put(**{f"{links.PREFIXES[side]}edits": links.edits_text(edits)})


class Keep(Wish):
    film: str
    frame: int

    def grant(self) -> None:
        films: list[Film] = st.session_state.get("films", [])
        film = next((f for f in films if name_of(f.recipe, f.edits) == self.film), None)
        if film is None:
            raise LabError(TOO_LATE)
        st.session_state["kept"] = keep(workspace(), run_name(film.recipe), film, self.frame)


def grant(message: object) -> None:
    try:
        wish = msgspec.convert(message, Resize | Paint | Look | Choose | Weigh | Keep)
    except msgspec.ValidationError as error:
        raise LabError("That could not be understood. Reload the page.") from error
    wish.grant()
