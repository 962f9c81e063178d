"""What the visitor does on the stage itself, and how each action is carried out."""

import msgspec
import streamlit as st

from mlp_core.data.sources.clouds import parse_cloud
from mlp_core.errors import LabError
from mlp_core.experiments import film_queue
from mlp_core.experiments.film import MAX_EDITS, Edit, film_of
from mlp_core.experiments.keeping import keep
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.playground import choices, links
from mlp_core.ui.playground.sending import name_of
from mlp_core.ui.playground.words import run_name
from mlp_core.ui.widgets import address

TOO_LATE = "The network changed at that moment. Try again."


class Action(msgspec.Struct, tag=str.lower, tag_field="action"):
    pass


class Resize(Action):
    hidden: list[int]

    def carry_out(self) -> None:
        prefix = links.PREFIXES[choices.side()]
        choices.change(**{f"{prefix}widths": links.widths_text(self.hidden)})


class Paint(Action):
    points: list[tuple[float, float, int]]

    def carry_out(self) -> None:
        cloud = parse_cloud({"shape": "painted", "painted": self.points})
        st.session_state["painted"] = cloud.painted
        choices.change(surface=None, points_of=None)


class Look(Action):
    surface: int | None

    def carry_out(self) -> None:
        address.put(surface=self.surface)


class Single(Action):
    """Look at one of the members, from 1, or at all of them together."""

    member: int | None

    def carry_out(self) -> None:
        address.put(member=self.member)


class Choose(Action):
    side: int

    def carry_out(self) -> None:
        address.put(side="B" if self.side else "A")


class Pause(Action):
    setup: str
    frame: int | None  # None plays on
    edit: Edit | None = None  # one that was typed just before, and may not have arrived

    def carry_out(self) -> None:
        if self.setup == name_of(choices.setup().recipes):
            if self.edit:
                Weigh(self.setup, self.edit).carry_out()
            address.put(frame=self.frame)


class Weigh(Action):
    """Edits at later frames go, as the training that they were made in is gone."""

    setup: str
    edit: Edit | None  # None takes them all back

    def carry_out(self) -> None:
        setup, side, edits = _still(self.setup), choices.side(), []
        if new := self.edit:
            new.check(setup.recipes[side].architecture)
            edits = [e for e in setup.edits[side] if e.frame <= new.frame and e[:-1] != new[:-1]]
            edits.append(new)
            address.put(frame=new.frame)
        if len(edits) > MAX_EDITS:
            raise LabError(f"A network can have {MAX_EDITS} edits. Undo them to make others.")
        address.put(**{f"{links.PREFIXES[side]}edits": links.edits_text(edits)})


class Keep(Action):
    setup: str
    frame: int
    edit: Edit | None = None  # as in Pause

    def carry_out(self) -> None:
        if self.edit:
            Weigh(self.setup, self.edit).carry_out()
        state, setup, side = st.session_state, _still(self.setup), choices.side()
        film = film_of(setup.recipes[side], setup.edits[side], state.get("films", []))
        film_queue.request(film, self.frame + 1).result()
        # Pressed again on the same picture, it shows the run that there is.
        kept, picture = (
            state.setdefault("kept-frames", {}),
            name_of(film.recipe, film.edits, self.frame),
        )
        run = next((run for run in workspace().runs() if run.id == kept.get(picture)), None)
        run = run or keep(workspace(), run_name(film.recipe), film, self.frame)
        kept[picture], state["kept"] = run.id, run
        address.put(frame=self.frame, points_of=run.id if setup.cloud.painted else None)


def carry_out(message: object) -> None:
    try:
        kinds = Resize | Paint | Look | Single | Choose | Pause | Weigh | Keep
        action = msgspec.convert(message, kinds)
    except msgspec.ValidationError as error:
        raise LabError("That could not be understood. Reload the page.") from error
    action.carry_out()


def _still(name: str) -> links.Setup:
    """The setup, provided that it is the one that the visitor was looking at."""
    if name != name_of((setup := choices.setup()).recipes):
        raise LabError(TOO_LATE)
    return setup
