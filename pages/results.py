from mlp_core.ui import result_views
from mlp_core.ui.layout import sections
from mlp_core.ui.shell import open_page

open_page("Results", "Published claims, and what we measured when we tried them.")
sections({"Reference figures": result_views.reference, "Label noise": result_views.label_noise})
