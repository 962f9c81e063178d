from mlp_core.ui.data.drawing import new_drawings
from mlp_core.ui.data.overview import choose_own, show_dataset
from mlp_core.ui.data.pictures import new_pictures
from mlp_core.ui.data.recording import new_recordings
from mlp_core.ui.data.tables import new_table
from mlp_core.ui.shell import open_page
from mlp_core.ui.widgets.layout import sections

open_page(
    "Data", "Teach a network something of your own: draw it, show it, or bring pictures or a table."
)
if dataset := choose_own():
    show_dataset(dataset)
else:
    sections(
        {
            "Draw it": new_drawings,
            "Camera": new_recordings,
            "Pictures": new_pictures,
            "A table": new_table,
        }
    )
