from mlp_core.ui.runs.handin import check_hand_ins
from mlp_core.ui.runs.listing import all_runs
from mlp_core.ui.runs.transfer import download, upload
from mlp_core.ui.shell import open_page
from mlp_core.ui.widgets.layout import sections

open_page(
    "Runs", "Everything you have trained. Tick runs to overlay them, or click one to open it."
)
sections(
    {
        "Your runs": all_runs,
        "Download": download,
        "Upload": upload,
        "Check hand-ins": check_hand_ins,
    }
)
