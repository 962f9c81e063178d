from mlp_core.ui.kit.layout import sections
from mlp_core.ui.playground.by_hand import one_step
from mlp_core.ui.shell import open_page

open_page("Playground", "Watch a small network learn to tell points apart.")
sections({"One step, by hand": one_step})
