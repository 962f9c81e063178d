from mlp_core.ui import run_list
from mlp_core.ui.errors import show_refusal
from mlp_core.ui.layout import sections
from mlp_core.ui.shell import open_page

open_page(
    "Runs", "Everything you have trained: lay the curves over each other, or take a model home."
)
show_refusal()
sections(
    {
        "Overlay": run_list.overlay,
        "Manage": run_list.manage,
        "Download": run_list.download,
        "Upload": run_list.upload,
    }
)
