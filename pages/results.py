from mlp_core.ui.results import claims, reference
from mlp_core.ui.shell import open_page
from mlp_core.ui.widgets.layout import sections

open_page("Results", "Published claims, and what we measured when we tried them.")
sections({"Reference figures": reference.show, "Convex networks": claims.show})
