"""mlp-lab reproduce"""

import sys
from argparse import Namespace
from collections.abc import Sequence
from statistics import fmean

import msgspec
from tqdm import tqdm

from mlp_core.cli.output import print_json, print_table
from mlp_core.cli.saving import check_free, save
from mlp_core.data.datasets import is_available
from mlp_core.experiments.reproduce import METRIC_NAMES, REPORTED, Reproduction, reproduce
from mlp_core.plots.results import original_loss_plot


def run(args: Namespace) -> int:
    for path in filter(None, (args.save, args.plot)):
        check_free(path, args.force)
    everything = Reproduction([], {})
    for dataset, name in REPORTED:
        if not is_available(dataset):
            print(
                f"Skipping {dataset.name}/{name}. Run: mlp-lab data download {dataset.name}",
                file=sys.stderr,
            )
            continue
        with tqdm(desc=f"{dataset.name}/{name}", total=100, unit="%", leave=False) as bar:
            result = reproduce(
                dataset, name, args.seeds, lambda share: bar.update(int(100 * share) - bar.n)
            )
        everything.figures.extend(result.figures)
        everything.loss_curves.update(result.loss_curves)

    rows: list[Sequence[str]] = [("model", "figure", "reported", "ours")]
    for f in everything.figures:
        rows.append((f.model, METRIC_NAMES[f.metric], f.show(f.reported), f.ours))
        if args.json:
            print_json(
                msgspec.to_builtins(f) | {"measured": fmean(f.measured), "seeds": f.measured}
            )
    if not args.json:
        print_table(rows)
        print("\nlog10 of the training loss, averaged over each 1,000 steps:")
        for model_id, curve in everything.loss_curves.items():
            print(f"{model_id}: {' '.join(f'{value:.2f}' for value in curve)}")
    if args.save:
        save(args.save, msgspec.json.format(msgspec.json.encode(everything)))
    if args.plot:
        from plotly.io import to_html

        save(args.plot, to_html(original_loss_plot(everything.loss_curves)).encode())
    return 0
