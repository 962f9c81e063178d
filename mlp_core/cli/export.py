"""mlp-lab export"""

from argparse import Namespace

import msgspec

from mlp_core.analysis.evaluation import evaluate
from mlp_core.errors import LabError
from mlp_core.models.export import export_model, format_of, loading_code
from mlp_core.paths import write_atomically
from mlp_core.runs.metrics_csv import metrics_csv
from mlp_core.runs.registry import find_model
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace


def run(args: Namespace) -> int:
    if args.file.suffix.lower() == ".csv":
        store = Store()
        content, code = metrics_csv(store.history(Workspace(store).get(args.id).id)).encode(), ""
    else:
        kind, model = format_of(args.file.name), find_model(args.id)
        if args.evaluate:
            evaluation = msgspec.json.decode(msgspec.json.encode(evaluate(model)))
            model = model.with_card(msgspec.structs.replace(model.card, evaluation=evaluation))
        content, code = export_model(model, kind), loading_code(model, args.file.name)
    try:
        write_atomically(args.file, content)
    except OSError as error:
        raise LabError(f"{args.file} cannot be written: {error.strerror}.") from error
    print(code, end="")
    return 0
