from mlp_core.ui.kit.visitor import is_lecturer
from mlp_core.ui.runs.listing import all_runs
from mlp_core.ui.runs.transfer import download, upload
from mlp_core.ui.shell import open_page
from mlp_core.ui.widgets import address
from mlp_core.ui.widgets.layout import sections

CHECK = "Check hand-ins"  # it leads to Class, which the top bar shows only in a class

open_page(
    "Runs", "Everything you have trained. Tick runs to overlay them, or click one to open it."
)
if address.get("view") == CHECK:
    address.put(view=None)
    address.go("class", view=CHECK)
tabs = {"Your runs": all_runs, "Download": download, "Upload": upload}
sections(tabs | {CHECK: lambda: None} if is_lecturer() else tabs)
