"""Run the searches that test the IOC-NN paper, and store their tables for the Results page.

They take an hour or two of one core. Each is kept in MLP_LAB_HOME, and goes on if it was cut off.
"""

from mlp_core.api import finish_search
from mlp_core.data.sources.shipped import SHIPPED
from mlp_core.experiments.paper import plans, table_file
from mlp_core.experiments.search.plan import Plan, begin
from mlp_core.experiments.search.tables import runs_csv
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace


def table_of(workspace: Workspace, plan: Plan) -> bytes:
    _, first = plan.runs()[0]
    alike = (run for run in workspace.runs() if run.search and run.search.varied == plan.varied)
    earlier = [run for run in alike if run.recipe == first]
    runs = finish_search(workspace, (earlier or begin(workspace, plan))[0].entry)
    assert {run.status for run in runs} == {"finished"}, [run.message for run in runs]
    return runs_csv(workspace.store, runs)


def main() -> None:
    for dataset in SHIPPED.values():
        for name, plan in plans(dataset).items():
            table_file(dataset, name).write_bytes(table_of(Workspace(Store()), plan))


if __name__ == "__main__":
    main()
