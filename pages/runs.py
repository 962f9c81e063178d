from mlp_core.ui.kit.layout import sections
from mlp_core.ui.runs.manage import manage
from mlp_core.ui.runs.overlay import overlay
from mlp_core.ui.runs.transfer import download, upload
from mlp_core.ui.shell import open_page

open_page(
    "Runs", "Everything you have trained: lay the curves over each other, or take a model home."
)
sections({"Overlay": overlay, "Manage": manage, "Download": download, "Upload": upload})
