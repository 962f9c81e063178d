from mlp_core.ui.results import views
from mlp_core.ui.shell import open_page
from mlp_core.ui.widgets.layout import sections

open_page("Results", "Published claims, and what we measured when we tried them.")
sections({"Reference figures": views.reference, "Label noise": views.label_noise})
