from mlp_core.ui.classroom.checking import check_hand_ins
from mlp_core.ui.classroom.entrance import let_in
from mlp_core.ui.classroom.guesses import show_guesses
from mlp_core.ui.classroom.joining import show_address
from mlp_core.ui.classroom.sharing import show_sharing
from mlp_core.ui.shell import open_page
from mlp_core.ui.widgets.components import stylesheet
from mlp_core.ui.widgets.layout import sections

open_page("Class", "Lead a class. You see counts, and what students choose to hand in.")
stylesheet("class")
if let_in():
    sections(
        {
            "Join": show_address,
            "Share": show_sharing,
            "Guesses": show_guesses,
            "Check hand-ins": check_hand_ins,
        }
    )
